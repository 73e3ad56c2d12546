;;; The stream of primes, defined in terms of itself: promises, and a list that only grows.

(define (prime? n candidates)
  (let ((p (stream-car candidates)))
    (or (> (* p p) n)
        (and (not (= (remainder n p) 0)) (prime? n (stream-cdr candidates))))))

(define (primes-from n)
  (if (prime? n primes)
      (cons-stream n (primes-from (+ n 2)))
      (primes-from (+ n 2))))

(define primes (cons-stream 2 (primes-from 3)))

(define (stream-ref stream index)
  (if (= index 0) (stream-car stream) (stream-ref (stream-cdr stream) (- index 1))))

(display (stream-ref primes (quotient (workload-size) 10)))
(newline)
