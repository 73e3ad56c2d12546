;;; equal?, and how it and the printer cope with cycles.
;;;
;;; Objects move, so no table can be keyed by address. A walk notices a cycle by Brent's method: it
;;; remembers the object on its path at each depth that is a power of two, and sees it again. Only
;;; then does it start over with marks, which stand in for each object's first element for a while.

(define (%compound? x) (or (pair? x) (and (vector? x) (> (vector-length x) 0))))
(define (%first x) (if (pair? x) (car x) (vector-ref x 0)))
(define (%set-first! x value) (if (pair? x) (set-car! x value) (vector-set! x 0 value)))

(define-record-type %mark (%make-mark owner first) %mark?
  (owner %owner)
  (first %hidden)
  (note %note %set-note!))

(define (%unmarked x) (if (%mark? x) (%hidden x) x))
(define (%parts x) (cons (%unmarked (%first x)) (if (pair? x) (list (cdr x)) (vector->list x 1))))

;; Calls (walk mark-of), and then takes the marks off again.
(define (%with-marks walk)
  (let* ((marks '())
         (result (walk (lambda (x)
                         (unless (%mark? (%first x))
                           (set! marks (cons (%make-mark x (%first x)) marks))
                           (%set-first! x (car marks)))
                         (%first x)))))
    (for-each (lambda (mark) (%set-first! (%owner mark) (%hidden mark))) marks)
    result))

(define-syntax %next-seen
  (syntax-rules ()
    ((_ x seen depth) (if (and (> depth 15) (zero? (bitwise-and depth (- depth 1)))) x seen))))

(define (%cyclic? x seen depth)
  (and (%compound? x)
       (or (eq? x seen)
           (let ((seen (%next-seen x seen depth)) (depth (+ depth 1)))
             (if (pair? x)
                 (or (%cyclic? (car x) seen depth) (%cyclic? (cdr x) seen depth))
                 (any (lambda (part) (%cyclic? part seen depth)) (vector->list x)))))))

(define (equal? a b)
  (let ((verdict (%compare a b %cell 0)))
    (if (eq? verdict 'cyclic)
        (%with-marks (lambda (mark-of) (%same-graph? a b mark-of)))
        verdict)))

;; #t, #f or 'cyclic.
(define (%compare a b seen depth)
  (cond ((eqv? a b) #t)
        ((eq? a seen) 'cyclic)
        ((pair? a)
         (and (pair? b)
              (let* ((seen (%next-seen a seen depth))
                     (verdict (%compare (car a) (car b) seen (+ depth 1))))
                (if (eq? verdict #t) (%compare (cdr a) (cdr b) seen (+ depth 1)) verdict))))
        ((string? a) (and (string? b) (string=? a b)))
        (else (and (vector? a) (vector? b) (= (vector-length a) (vector-length b))
                   (%compare-from 0 a b (%next-seen a seen depth) (+ depth 1))))))

(define (%compare-from index a b seen depth)
  (or (= index (vector-length a))
      (let ((verdict (%compare (vector-ref a index) (vector-ref b index) seen depth)))
        (if (eq? verdict #t) (%compare-from (+ index 1) a b seen depth) verdict))))

;; Objects that have been compared are taken to be equal, and joined by their marks' notes.
(define (%leader mark)
  (let ((next (%note mark)))
    (cond ((not next) mark)
          (else (%set-note! mark (or (%note next) next)) (%leader (%note mark))))))

(define (%same-graph? a b mark-of)
  (if (and (%compound? a) (%compound? b))
      (let ((left (%leader (mark-of a))) (right (%leader (mark-of b))))
        (or (eq? left right)
            (and (if (pair? a) (pair? b) (and (vector? b) (= (vector-length a) (vector-length b))))
                 (begin (%set-note! left right)
                        (every (lambda (parts) (%same-graph? (car parts) (cdr parts) mark-of))
                               (map cons (%parts a) (%parts b)))))))
      (%compare a b %cell 0)))
