;;; Each (check EXPRESSION TEXT) is silent if the value is written as TEXT.

(import (scheme base) (scheme write) (scheme char) (scheme cxr) (scheme lazy) (scheme inexact)
        (scheme case-lambda))

(define checks 0)
(define (written value)
  (let ((port (open-output-string)))
    (write value port)
    (get-output-string port)))
(define-syntax check
  (syntax-rules ()
    ((_ expression text)
     (let ((actual (written expression)))
       (set! checks (+ checks 1))
       (unless (string=? actual text)
         (for-each display (list 'expression " gives " actual ", not " text "\n")))))))

;;; Reading and writing

(check '(a #| one #| nested |# |# b #;(c d) . e) "(a b . e)") ; to the end of the line
(check '(1 . (2 . (3))) "(1 2 3)")
(check '[a #(1 "s" #\x) #()] "(a #(1 \"s\" #\\x) #())")
(check '(#t #true #f #false) "(#t #t #f #f)")
(check '(+ - ... 1+ -a +5 -5 .5 1e3 #xff #b101) "(+ - ... 1+ -a 5 -5 0.5 1000.0 255 5)")
(check '(#\space #\newline #\x41 #\( #\λ) "(#\\space #\\newline #\\A #\\( #\\λ)")
(check "a\tb\"\\\x41;\
        c" "\"a\\tb\\\"\\\\Ac\"")
(check (map string->symbol '("two words" "12" "")) "(|two words| |12| ||)")
(check (list 9223372036854775807 -9223372036854775808) "(9223372036854775807 -9223372036854775808)")

;;; Binding

(define (rest-of first . rest) rest)
(define ((adder n) x) (+ n x))
(check (list (rest-of 1) (rest-of 1 2 3) ((lambda all all) 1 2) ((adder 1) 2)) "(() (2 3) (1 2) 3)")
(check (let ((x 1) (y 2)) (let ((x y) (y x)) (list x y))) "(2 1)")
(check (let* ((x 1) (x (+ x 1)) (y (* x 3))) y) "6")
(check (letrec ((e? (lambda (n) (or (= n 0) (o? (- n 1)))))
                (o? (lambda (n) (and (> n 0) (e? (- n 1))))))
         (list (e? 10) (o? 10)))
       "(#t #f)")
(check (let loop ((i 0) (all '())) (if (= i 3) all (loop (+ i 1) (cons i all)))) "(2 1 0)")
(check (let ((loop 5)) (let loop ((n loop)) n)) "5")
(check (let () (define a 1) (begin (define (b) (+ a c))) (define c 2) (b)) "3")
(check (do ((i 0 (+ i 1)) (same 7) (fs '() (cons (lambda () i) fs)))
           ((= i 3) (cons same (map (lambda (f) (f)) fs))))
       "(7 2 1 0)")
(define (make-counter) (let ((n 0)) (lambda () (set! n (+ n 1)) n)))
(check (let ((a (make-counter)) (b (make-counter))) (a) (a) (b) (list (a) (b))) "(3 2)")
(check (let ((car cdr) (if list)) (if (car '(1 2)) 3 4)) "((2) 3 4)")
(check (+ 1 (let ((x 2)) (let ((y 3)) (* x y))) (let ((z 4)) z)) "11")

;;; Conditionals

(check (list (and) (and 1 2) (and 1 #f 2) (or) (or #f 2) (or #f #f) (if '() 1 2)) "(#t 2 #f #f 2 #f 1)")
(check (list (cond (#f 1) ((assv 2 '((2 . b))) => cdr)) (cond (5)) (cond (#f) (else 1 2))) "(b 5 2)")
(check (map (lambda (x) (case x ((1 2) 'low) ((#\a b) => list) (else 'other))) '(2 b #\a 9))
       "(low (b) (#\\a) other)")
(check (list (when 1 2 3) (unless #f 4)) "(3 4)")

;;; Quasiquotation and macros

(check (let ((x 1) (ys '(2 3))) `(a ,x ,@ys (b ,@ys c) #(,x ,@ys) . ,x)) "(a 1 2 3 (b 2 3 c) #(1 2 3) . 1)")
(check (equal? `(a `(b ,(c ,(+ 1 2)))) '(a `(b ,(c 3)))) "#t")
(define-syntax swap! (syntax-rules () ((_ a b) (let ((value a)) (set! a b) (set! b value)))))
(check (let ((value 1) (other 2)) (swap! value other) (list value other)) "(2 1)")
(check (let ((else #f) (cons list) (value 3)) (cond (else 1) (#t => (lambda (x) `(,value . 4))))) "(3 . 4)")
(define-syntax rows (syntax-rules () ((_ (head item ...) ... last) '((item ... head) ... last item ... ...))))
(check (rows (a 1 2) (b) (c 3) z) "((1 2 a) (b) (3 c) z 1 2 3)")
(define-syntax define-lister
  (syntax-rules () ((_ name) (define-syntax name (syntax-rules () ((_ x (... ...)) (list x (... ...))))))))
(define-lister lister)
(check (lister 1 2) "(1 2)")
(check (let ((f (lambda (x) (+ x 1))))
         (let-syntax ((f (syntax-rules () ((_ x) (f (* x 10)))))) (f 2)))
       "21")

;;; Numbers

(check (list (+) (*) (- 5) (- 10 1 2) (* 2 3 4) (/ 12 2 3) (+ 1 2.5) (/ 1.0 4)) "(0 1 -5 7 24 2 3.5 0.25)")
(check (map (lambda (f) (f 7 2 1)) (list + - * < > >= max min)) "(10 4 14 #f #t #t 7 1)")
(check (map (lambda (f) (list (f -7 2) (f 7 -2) (f 7 -1) (f -7.0 2))) (list quotient remainder modulo))
       "((-3 -3 -7 -3.0) (-1 1 0 -1.0) (1 -1 0 1.0))")
(check (list (= 1 1.0) (eqv? 1 1.0) (eqv? 2.5 2.5) (= 9007199254740993 9007199254740992.0)) "(#t #f #t #f)")
(check (list (round 2.5) (round 3.5) (floor -1.5) (ceiling 1.2) (truncate -1.7) (round 7))
       "(2.0 4.0 -2.0 2.0 -1.0 7)")
(check (list (sqrt 16) (sqrt 2.25) (expt 2 62) (expt 2.0 3) (expt 0 0) (exact 3.0) (inexact 3))
       "(4 1.5 4611686018427387904 8.0 1 3 3.0)")
(check (list (gcd 12 18) (lcm 4 6) (abs -3) (max 1 2.0 3) (odd? -3) (even? 0) (integer? 2.0) (zero? 0.0))
       "(6 12 3 3.0 #t #t #t #t)")
(check (list (/ 1.0 0.0) (nan? (/ 0.0 0.0)) 0.1 (- 0.0)) "(+inf.0 #t 0.1 -0.0)")
(check (list (number->string 255 16) (string->number "-1.5e2") (string->number "ff" 16) (string->number "x"))
       "(\"ff\" -150.0 255 #f)")
(check (call-with-values (lambda () (exact-integer-sqrt 17)) list) "(4 1)")
(check (call-with-values (lambda () (floor/ -7 2)) list) "(-4 1)")

;;; Lists

(check (list (append) (append '(1) '() '(2 3) 4) (reverse '(1 2)) (length '(1 2 3)) (cadddr '(1 2 3 4)))
       "(() (1 2 3 . 4) (2 1) 3 4)")
(check (list (map + '(1 2 3) '(10 20)) (apply + 1 2 '(3 4)) (apply list '()) (apply apply cons '((1 2))))
       "((11 22) 10 () (1 . 2))")
(check (let ((all '())) (for-each (lambda (a b) (set! all (cons (- a b) all))) '(5 7) '(1 2)) all) "(5 4)")
(check (list (memq 'c '(a c d)) (member "b" '("a" "b")) (memv 1.5 '(1 2)) (member 2.0 '(1 2) =))
       "((c d) (\"b\") #f (2))")
(check (list (assq 'b '((a 1) (b 2))) (assoc '(k) '(((k) . v))) (assv 3 '())) "((b 2) ((k) . v) #f)")
(check (list (list-tail '(1 2 3) 2) (list-ref '(a b) 1) (list? '(1 . 2)) (list-copy '(1 . 2)) (make-list 2 'x))
       "((3) b #f (1 . 2) (x x))")
(check (let ((p (list 1 2))) (set-car! p 'a) (set-cdr! (cdr p) '(3)) p) "(a 2 3)")
(check (list (eq? 'a 'a) (eq? '() '()) (eq? (list 1) (list 1)) (equal? '(1 #(2 "x")) (list 1 (vector 2 "x")))
             (equal? '(1 2) '(1 3)) (equal? #(1) #(1 2)) (eq? 'a (string->symbol "a")))
       "(#t #t #f #t #f #f #t)")

;;; Strings, characters, vectors and records

(check (list (string-length "aλ") (string-ref "aλ" 1) (substring "hello" 1 3) (string-append "a" "" "bc"))
       "(2 #\\λ \"el\" \"abc\")")
(check (let ((s (make-string 3 #\a))) (string-set! s 1 #\b) (list s (string->list s 1) (string-upcase "é")))
       "(\"aba\" (#\\b #\\a) \"É\")")
(check (list (string<? "ab" "abc" "b") (string=? "a" "b") (string-ci=? "Ab" "aB") (char<? #\a #\b #\a))
       "(#t #f #t #f)")
(check (list (char->integer #\A) (integer->char 97) (char-alphabetic? #\1) (digit-value #\7) (symbol->string 'a))
       "(65 #\\a #f 7 \"a\")")
(check (let ((v (make-vector 4 0))) (vector-set! v 0 'a) (vector-fill! v 7 2) (list v (vector-length v)))
       "(#(a 0 7 7) 4)")
(check (let ((v (vector 1 2 3 4))) (vector-copy! v 1 v 0 3) (list v (vector-copy v 2) (vector-append v #(5))))
       "(#(1 1 2 3) #(2 3) #(1 1 2 3 5))")
(check (list (vector-map * #(1 2) #(3 4 5)) (list->vector '(1)) (vector->list #(1 2 3) 1 2)) "(#(3 8) #(1) (2))")
(define-record-type <point> (make-point y x) point? (x point-x) (y point-y set-point-y!) (tag tag set-tag!))
(check (let ((p (make-point 1 2)))
         (set-point-y! p 5)
         (set-tag! p 't)
         (list (point-x p) (point-y p) (tag p) (point? p) (point? #(1 2)) (vector? p)))
       "(2 5 t #t #f #f)")

;;; Control

(check (+ 1 (call/cc (lambda (k) (* 10 (k 2))))) "3")
(check (let ((again #f) (seen '()))
         (let ((value (list 'a (call/cc (lambda (k) (set! again k) 0)) 'b)))
           (set! seen (cons value seen))
           (if (< (cadr value) 2) (again (+ (cadr value) 1)) seen)))
       "((a 2 b) (a 1 b) (a 0 b))")
(check (let* ((trail '()) (note (lambda (x) (lambda () (set! trail (cons x trail))))) (back #f))
         (dynamic-wind (note 'in) (lambda () (call/cc (lambda (k) (set! back k)))) (note 'out))
         (if (< (length trail) 4) (back #f) (reverse trail)))
       "(in out in out)")
(define-values (one two . more) (values 1 2 3 4))
(check (let ((a 9)) (let-values (((a b) (values 1 2)) (all (values a))) (list a b all two more)))
       "(1 2 (9) 2 (3 4))")
(define area (case-lambda ((side) (area side side)) ((a b) (* a b)) (sides (length sides))))
(check (list (area 3) (area 2 5) (area 1 1 1)) "(9 10 3)")
(define width (make-parameter 1 (lambda (x) (* x 2))))
(check (let ((inside (parameterize ((width 5)) (width)))) (list inside (width))) "(10 2)")
(check (let* ((runs 0) (p (delay (begin (set! runs (+ runs 1)) runs)))) (force p) (list (force p) runs)) "(1 1)")
(check (guard (e ((symbol? e) (list 'outer e))) (guard (e ((string? e) 'inner)) (raise 'up))) "(outer up)")
(check (guard (e (else (cons (error-object-message e) (error-object-irritants e)))) (error "no:" 1 2))
       "(\"no:\" 1 2)")
(check (guard (e ((error-object? e) 'caught)) (+ 1 (car 5))) "caught")
(check (with-exception-handler (lambda (e) 10) (lambda () (+ 1 (raise-continuable 'c)))) "11")

;;; Cycles

(define (ring . items) (let ((all (list-copy items))) (set-cdr! (list-tail all (- (length all) 1)) all) all))
(define (knot leaf) (let ((v (vector 0 leaf 0))) (vector-set! v 0 v) (vector-set! v 2 (list v)) v))
(check (list (ring 1 2) (knot 'k)) "(#0=(1 2 . #0#) #1=#(#1# k (#1#)))")
(check (let ((shared (list 1))) (list shared shared)) "((1) (1))")
(check (list (equal? (ring 1 2) (ring 1 2 1 2)) (equal? (ring 1 2) (ring 1 2 1)) (list? (ring 1)))
       "(#t #f #f)")
(check (list (equal? (knot "a") (knot "a")) (equal? (knot 1) (knot 2))) "(#t #f)")
(check (let ((r (ring 1 2))) (written r) (equal? r (ring 1 2)) (list (car r) (cadr r))) "(1 2)")

;;; Beyond R7RS

(check (list (/ 1 2) (eq? 100000 100000) 1e21 1.5e-7) "(0.5 #t 1e21 1.5e-7)")
(check (list (filter odd? (iota 5)) (reduce + 0 '(1 2 3)) (fold-right cons '() '(1 2)) (fold-left list 0 '(1 2)))
       "((1 3) 6 (1 2) ((0 1) 2))")
(check (sort '((2 . a) (1 . b) (2 . c) (1 . d)) (lambda (x y) (< (car x) (car y))))
       "((1 . b) (1 . d) (2 . a) (2 . c))")
(check (list (bitwise-and 12 10) (bitwise-xor 12 10) (arithmetic-shift -1 63) (arithmetic-shift -8 -100))
       "(8 6 -9223372036854775808 -1)")
(define (from n) (cons-stream n (from (+ n 1))))
(check (stream-car (stream-cdr (stream-cdr (from 1)))) "3")
(check (with-output-to-string (lambda () (display '("a" #\b)) (newline))) "\"(a b)\\n\"")
(define old-cube cube)
(define (cube x) (list (old-cube x)))
(define (%tabulate . ignored) 'mine)
(check (list (cube 2) (iota 2) (%tabulate)) "((8) (0 1) mine)")

(display checks)
(display " checks\n")
