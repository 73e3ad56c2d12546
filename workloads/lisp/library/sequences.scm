;;; Vectors, characters, strings and records.

(%define-instructions (vector) vector-length)
(%define-instructions (vector index) vector-ref)
(%define-instructions (vector index value) vector-set!)

;; A `range` is the optional arguments (start end).
(define (%start range) (%optional range 0))
(define (%end range length)
  (let ((end (if (null? range) length (%optional (cdr range) length))))
    (if (<= 0 (%start range) end length)
        end
        (%expected (string-append "a range within 0 to " (number->string length)) range))))

(define (%each-index visit start end)
  (when (< start end) (visit start) (%each-index visit (+ start 1) end)))
(define (%store-all! set! sequence index items)
  (if (null? items)
      sequence
      (begin (set! sequence index (car items)) (%store-all! set! sequence (+ index 1) (cdr items)))))

;; What vectors and strings both have.
(define-syntax %define-sequence
  (syntax-rules ()
    ((_ (make size ref set!) to-list from-list fill! copy! map-sequence for-each-element)
     (begin
       (define (to-list sequence . range)
         (%tabulate (lambda (index) (ref sequence index))
                    (%start range) (%end range (size sequence)) '()))
       (define (from-list items) (%store-all! set! (make (length items)) 0 items))
       (define (fill! sequence value . range)
         (%each-index (lambda (index) (set! sequence index value))
                      (%start range) (%end range (size sequence))))
       (define (copy! to at from . range)
         (%store-all! set! to at (apply to-list from range))
         (begin))
       (define (map-sequence f . sequences) (from-list (apply map f (map to-list sequences))))
       (define (for-each-element f . sequences)
         (%each-index (if (null? (cdr sequences))
                          (lambda (index) (f (ref (car sequences) index)))
                          (lambda (index) (%apply f (map (lambda (s) (ref s index)) sequences))))
                      0
                      (apply min (map size sequences))))))))

(%define-sequence (make-vector vector-length vector-ref vector-set!)
  vector->list list->vector vector-fill! vector-copy! vector-map vector-for-each)
(%define-sequence (make-string string-length string-ref string-set!)
  string->list list->string string-fill! string-copy! string-map string-for-each)

(define (build-vector size element)
  (let ((vector (make-vector size)))
    (%each-index (lambda (index) (vector-set! vector index (element index))) 0 size)
    vector))
(define (vector-copy vector . range)
  (let ((start (%start range)))
    (build-vector (- (%end range (vector-length vector)) start)
                  (lambda (index) (vector-ref vector (+ start index))))))
(define (vector-append . vectors) (list->vector (append-map vector->list vectors)))
(define (vector->string vector . range) (list->string (apply vector->list vector range)))
(define (string->vector string . range) (list->vector (apply string->list string range)))

(define (string . characters) (list->string characters))
(define (string-null? string) (zero? (string-length string)))
(define (string-upcase string) (string-map char-upcase string))
(define (string-downcase string) (string-map char-downcase string))
(define (digit-value character) (and (char-numeric? character) (- (char->integer character) 48)))

;; The five comparisons that follow from an `order` that is negative, zero or positive.
(define-syntax %define-order
  (syntax-rules ()
    ((_ (a b) order same less greater at-most at-least)
     (%define-comparisons (a b) (same (= order 0)) (less (< order 0)) (greater (> order 0))
                          (at-most (<= order 0)) (at-least (>= order 0))))))
(%define-order (a b) (- (char->integer a) (char->integer b)) char=? char<? char>? char<=? char>=?)
(%define-order (a b) (- (char->integer (char-downcase a)) (char->integer (char-downcase b)))
  char-ci=? char-ci<? char-ci>? char-ci<=? char-ci>=?)
(%define-order (a b) (%string-order a b) string=? string<? string>? string<=? string>=?)
(%define-order (a b) (%string-order (string-downcase a) (string-downcase b))
  string-ci=? string-ci<? string-ci>? string-ci<=? string-ci>=?)

(%define-aliases (char-foldcase char-downcase) (string-foldcase string-downcase)
                 (make-initialized-vector build-vector) (subvector vector-copy))

(define (%type-name type)
  (list->string (remove (lambda (c) (memv c '(#\< #\> #\%))) (string->list (symbol->string (car type))))))
(define (%field-index type field) (- (length (cdr type)) (length (memq field (cdr type)))))
(define (%not-a type object) (%expected (string-append "a record of type " (%type-name type)) object))
(define (%getter type field)
  (let ((index (%field-index type field)))
    (lambda (record) (vector-ref (or (%fields-of record type) (%not-a type record)) index))))
(define (%setter type field)
  (let ((index (%field-index type field)))
    (lambda (record value)
      (vector-set! (or (%fields-of record type) (%not-a type record)) index value))))
