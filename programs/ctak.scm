;;; Takeuchi's function again, with every result passed to a continuation from call/cc.

(define (ctak return x y z)
  (if (not (< y x))
      (return z)
      (ctak return
            (call/cc (lambda (k) (ctak k (- x 1) y z)))
            (call/cc (lambda (k) (ctak k (- y 1) z x)))
            (call/cc (lambda (k) (ctak k (- z 1) x y))))))

(define (repeat times)
  (let ((result (call/cc (lambda (k) (ctak k 12 8 4)))))
    (if (> times 1) (repeat (- times 1)) result)))

(display (repeat (quotient (workload-size) 100)))
(newline)
