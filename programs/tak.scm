;;; Takeuchi's function: calls and small integers, of which nothing lives long.

(define (tak x y z)
  (if (not (< y x))
      z
      (tak (tak (- x 1) y z) (tak (- y 1) z x) (tak (- z 1) x y))))

(define (repeat times)
  (let ((result (tak 18 12 6)))
    (if (> times 1) (repeat (- times 1)) result)))

(display (repeat (quotient (workload-size) 1000)))
(newline)
