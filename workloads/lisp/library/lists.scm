;;; Pairs and lists. Loops are top-level procedures, because an inner one would be a cycle of a
;;; closure and its environment, and would leak under plain reference counting.

(%define-instructions (x)
  not pair? null? car cdr caar cadr cdar cddr caaar caadr cadar caddr cdaar cdadr cddar cdddr
  caaaar caaadr caadar caaddr cadaar cadadr caddar cadddr
  cdaaar cdaadr cdadar cdaddr cddaar cddadr cdddar cddddr)
(%define-instructions (x y) cons set-car! set-cdr! eq? eqv?)

(define true #t)
(define false #f)
(define nil '())

(define (%optional rest default) (if (null? rest) default (car rest)))

(define (list . items) items)
(define (cons* first . rest) (%cons* first rest))
(define (%cons* first rest) (if (null? rest) first (cons first (%cons* (car rest) (cdr rest)))))

;; #f unless `fast` is a proper list. It meets `slow` if it is circular.
(define (%length fast slow count)
  (cond ((not (pair? fast)) (and (null? fast) count))
        ((not (pair? (cdr fast))) (and (null? (cdr fast)) (+ count 1)))
        ((eq? (cddr fast) (cdr slow)) #f)
        (else (%length (cddr fast) (cdr slow) (+ count 2)))))
(define (length items) (or (%length items items 0) (%expected "a list" items)))
(define (list? x) (and (%length x x 0) #t))

(define (append-reverse items tail)
  (if (null? items) tail (append-reverse (cdr items) (cons (car items) tail))))
(define (reverse items) (append-reverse items '()))

(define (%copy-after! last items tail)
  (if (null? items)
      (set-cdr! last tail)
      (begin (set-cdr! last (cons (car items) '()))
             (%copy-after! (cdr last) (cdr items) tail))))
(define (%append items tail)
  (if (null? items)
      tail
      (let ((head (cons (car items) '())))
        (%copy-after! head (cdr items) tail)
        head)))
(define (%append-all lists)
  (cond ((null? lists) '())
        ((null? (cdr lists)) (car lists))
        (else (%append (car lists) (%append-all (cdr lists))))))
(define (append . lists) (%append-all lists))
(define (append! . lists)
  (fold-right (lambda (items tail)
                (cond ((null? tail) items)
                      ((null? items) tail)
                      (else (set-cdr! (last-pair items) tail) items)))
              '()
              lists))

(define (%copy items done)
  (if (pair? items) (%copy (cdr items) (cons (car items) done)) (append-reverse done items)))
(define (list-copy items) (%copy items '()))

(define (list-tail items count) (if (zero? count) items (list-tail (cdr items) (- count 1))))
(define (%head items count done)
  (if (zero? count) (reverse done) (%head (cdr items) (- count 1) (cons (car items) done))))
(define (list-head items count) (%head items count '()))
(define (list-ref items index) (car (list-tail items index)))
(define (list-set! items index value) (set-car! (list-tail items index) value))
(define (last-pair items) (if (pair? (cdr items)) (last-pair (cdr items)) items))
(define (last items) (car (last-pair items)))

;; The list of (element index) for each index from `start` up to `end`, before `tail`.
(define (%tabulate element start end tail)
  (if (< start end) (%tabulate element start (- end 1) (cons (element (- end 1)) tail)) tail))
(define (make-list count . fill) (%tabulate (lambda (index) (%optional fill 0)) 0 count '()))
(define (iota count . range)
  (let ((start (%optional range 0))
        (step (if (null? range) 1 (%optional (cdr range) 1))))
    (%tabulate (lambda (index) (+ start (* index step))) 0 count '())))

;;; Searching.

(define (memq x items) (cond ((null? items) #f) ((eq? x (car items)) items) (else (memq x (cdr items)))))
(define (assq key entries)
  (cond ((null? entries) #f) ((eq? key (caar entries)) (car entries)) (else (assq key (cdr entries)))))
(define (%member x items same?)
  (cond ((null? items) #f) ((same? x (car items)) items) (else (%member x (cdr items) same?))))
(define (%assoc key entries same?)
  (cond ((null? entries) #f)
        ((same? key (caar entries)) (car entries))
        (else (%assoc key (cdr entries) same?))))
(define (member x items . same?) (%member x items (%optional same? equal?)))
(define (assoc key entries . same?) (%assoc key entries (%optional same? equal?)))

(define (find-tail wanted? items)
  (cond ((null? items) #f) ((wanted? (car items)) items) (else (find-tail wanted? (cdr items)))))
(define (find wanted? items) (cond ((find-tail wanted? items) => car) (else #f)))

;;; Mapping and folding. With several lists, they end with the shortest.

(define (%map f items done)
  (if (null? items) (reverse done) (%map f (cdr items) (cons (f (car items)) done))))
(define (%rows lists done)
  (if (memq '() lists)
      (reverse done)
      (%rows (%map cdr lists '()) (cons (%map car lists '()) done))))
(define (map f items . others)
  (if (null? others)
      (%map f items '())
      (%map (lambda (row) (%apply f row)) (%rows (cons items others) '()) '())))

(define (%for-each f items) (unless (null? items) (f (car items)) (%for-each f (cdr items))))
(define (for-each f items . others)
  (if (null? others)
      (%for-each f items)
      (%for-each (lambda (row) (%apply f row)) (%rows (cons items others) '()))))

(define (%fold-left f total items)
  (if (null? items) total (%fold-left f (f total (car items)) (cdr items))))
(define (fold-left f total items . others)
  (if (null? others)
      (%fold-left f total items)
      (%fold-left (lambda (total row) (%apply f (cons total row)))
                  total
                  (%rows (cons items others) '()))))
(define (fold f total items) (if (null? items) total (fold f (f (car items) total) (cdr items))))
(define (fold-right f total items) (fold f total (reverse items)))
(define (reduce f default items) (if (null? items) default (fold f (car items) (cdr items))))
(define (append-map f . lists) (%append-all (apply map f lists)))

(define (filter keep? items)
  (reverse (fold (lambda (x kept) (if (keep? x) (cons x kept) kept)) '() items)))
(define (remove drop? items) (filter (lambda (x) (not (drop? x))) items))
(define (delete x items) (remove (lambda (y) (equal? x y)) items))

(define (any test items) (and (not (null? items)) (or (test (car items)) (any test (cdr items)))))
(define (every test items)
  (cond ((null? items) #t)
        ((null? (cdr items)) (test (car items)))
        (else (and (test (car items)) (every test (cdr items))))))

;; Whether (holds? a b) for each a and the b after it.
(define (%chain holds? first rest)
  (or (null? rest) (and (holds? first (car rest)) (%chain holds? (car rest) (cdr rest)))))
(define-syntax %define-comparisons
  (syntax-rules ()
    ((_ (a b) (name test) ...)
     (begin (define (name a b . rest) (and test (or (null? rest) (%chain name b rest)))) ...))))
(%define-comparisons (a b) (boolean=? (eq? a b)) (symbol=? (eq? a b)))

;;; A stable merge sort.

(define (%merge left right less? done)
  (cond ((null? left) (append-reverse done right))
        ((null? right) (append-reverse done left))
        ((less? (car right) (car left)) (%merge left (cdr right) less? (cons (car right) done)))
        (else (%merge (cdr left) right less? (cons (car left) done)))))
(define (%sort items count less?)
  (if (< count 2)
      (list-head items count)
      (let ((half (quotient count 2)))
        (%merge (%sort items half less?) (%sort (list-tail items half) (- count half) less?)
                less?
                '()))))
(define (sort items less?)
  (if (vector? items)
      (list->vector (sort (vector->list items) less?))
      (%sort items (length items) less?)))
(define (list-sort less? items) (sort items less?))

(%define-aliases (memv memq) (assv assq) (take list-head) (drop list-tail) (reverse! reverse)
                 (first car) (second cadr) (third caddr))
