;;; Numbers.

(%define-instructions (x) zero?)
(%define-instructions (x y) quotient remainder modulo)
(%define-comparisons (a b) (= (= a b)) (< (< a b)) (> (> a b)) (<= (<= a b)) (>= (>= a b)))

(define-syntax %define-folds
  (syntax-rules ()
    ((_ (a b) (helper combined) ...)
     (begin (define (helper a rest)
              (if (null? rest) a (helper (let ((b (car rest))) combined) (cdr rest))))
            ...))))
(%define-folds (a b) (%sum (+ a b)) (%difference (- a b)) (%product (* a b)) (%ratio (/ a b)))
(define (+ . terms) (%sum 0 terms))
(define (* . factors) (%product 1 factors))
(define (- first . rest) (if (null? rest) (* -1 first) (%difference first rest)))
(define (/ first . rest) (if (null? rest) (/ 1 first) (%ratio first rest)))

(define (exact? x) (or (exact-integer? x) (and (not (number? x)) (%expected "a number" x))))
(define (inexact? x) (not (exact? x)))
(define (nan? x) (not (= x x)))
(define (finite? x) (zero? (- x x)))
(define (infinite? x) (not (or (finite? x) (nan? x))))
(define (rational? x) (and (number? x) (finite? x)))
(define (integer? x) (or (exact-integer? x) (and (rational? x) (= x (floor x)))))

(define (positive? x) (> x 0))
(define (negative? x) (< x 0))
(define (even? n) (zero? (remainder n 2)))
(define (odd? n) (not (zero? (remainder n 2))))
(define (abs x) (if (< x 0) (- 0 x) (+ 0 x)))
(define (square x) (* x x))
(define (cube x) (* x x x))
(define (1+ x) (+ x 1))
(define (1- x) (- x 1))
(define (log x . base) (if (null? base) (%log x) (/ (%log x) (%log (car base)))))

;; The result is inexact if any argument is.
(define (%extreme better? best rest)
  (if (null? rest)
      best
      (let ((winner (if (better? (car rest) best) (car rest) best)))
        (%extreme better?
                  (if (and (exact-integer? best) (exact-integer? (car rest))) winner (inexact winner))
                  (cdr rest)))))
(define (max first . rest) (%extreme > first rest))
(define (min first . rest) (%extreme < first rest))

(define (%gcd a b) (if (zero? b) (abs a) (%gcd b (remainder a b))))
(define (gcd . numbers) (%fold-left %gcd 0 numbers))
(define (lcm . numbers)
  (%fold-left (lambda (a b) (if (zero? b) b (abs (* a (quotient b (%gcd a b)))))) 1 numbers))

(define (floor-quotient a b)
  (if (= (modulo a b) (remainder a b)) (quotient a b) (- (quotient a b) 1)))
(define (floor/ a b) (values (floor-quotient a b) (modulo a b)))
(define (truncate/ a b) (values (quotient a b) (remainder a b)))

;; The float's root may be one too large.
(define (exact-integer-sqrt n)
  (let* ((guess (exact (floor (sqrt n))))
         (root (if (> (* guess guess) n) (- guess 1) guess)))
    (values root (- n (* root root)))))

(define (bitwise-not n) (- -1 n))

(%define-aliases (complex? number?) (real? number?) (exact->inexact inexact) (inexact->exact exact)
                 (floor-remainder modulo) (truncate-quotient quotient) (truncate-remainder remainder)
                 (bitwise-or bitwise-ior) (-1+ 1-) (add1 1+) (sub1 1-) (inc 1+) (dec 1-))
