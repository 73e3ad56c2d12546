;;; Counts the points of a grid that lie in the Mandelbrot set. Every float is a new object.

(define (stays? cx cy)
  (let loop ((x 0.0) (y 0.0) (steps 0))
    (cond ((= steps 100) #t)
          ((> (+ (* x x) (* y y)) 4.0) #f)
          (else (loop (+ (- (* x x) (* y y)) cx) (+ (* 2.0 x y) cy) (+ steps 1))))))

(define side (exact (round (sqrt (workload-size)))))
(define (coordinate index least) (+ least (/ (* 2.5 index) side)))

(define inside 0)
(do ((row 0 (+ row 1))) ((= row side))
  (do ((column 0 (+ column 1))) ((= column side))
    (when (stays? (coordinate column -2.0) (coordinate row -1.25))
      (set! inside (+ inside 1)))))

(display inside)
(newline)
