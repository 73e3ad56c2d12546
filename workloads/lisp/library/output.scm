;;; Ports and the printer. A port's `put` takes an atom, and whether to write it or display it.

(define-record-type %port (%make-port put pieces) output-port? (put %put) (pieces %pieces))
(%define-aliases (port? output-port?) (textual-port? output-port?)
                 (output-port-open? output-port?))

(define current-output-port (make-parameter (%make-port %emit #f)))
(define current-error-port (make-parameter (current-output-port)))

(define (open-output-string)
  (let ((pieces (list '())))
    (%make-port (lambda (atom write?) (set-car! pieces (cons (%text atom write?) (car pieces))))
                pieces)))
(define (get-output-string port) (apply string-append (reverse (car (%pieces port)))))
(define (call-with-output-string use)
  (let ((port (open-output-string))) (use port) (get-output-string port)))
(define (with-output-to-string thunk)
  (call-with-output-string (lambda (port) (parameterize ((current-output-port port)) (thunk)))))
(define (flush-output-port . port) (begin))
(define (close-port port) (begin))
(define (call-with-port port use) (use port))
(%define-aliases (flush-output flush-output-port) (close-output-port close-port))

;; Notes 'once or 'shared in the mark of everything that `x` leads to.
(define (%find-shared x mark-of)
  (or (not (%compound? x))
      (let ((mark (mark-of x)))
        (if (%note mark)
            (begin (%set-note! mark 'shared) #t)
            (begin (%set-note! mark 'once)
                   (every (lambda (part) (%find-shared part mark-of)) (%parts x)))))))

;; 'shared, the number that the object was given when it was first printed, or #f.
(define (%label x)
  (and (%compound? x) (%mark? (%first x)) (not (eq? (%note (%first x)) 'once)) (%note (%first x))))

;; `labels` is a box that counts them.
(define (%print x put write? labels)
  (let ((label (%label x)))
    (when (eq? label 'shared)
      (%set-note! (%first x) (car labels))
      (set-car! labels (+ (car labels) 1)))
    (when label (put (string-append "#" (number->string (%label x)) (if (number? label) "#" "=")) #f))
    (cond ((number? label))
          ((pair? x) (put "(" #f) (%print-items x put write? labels))
          ((%compound? x) (put "#(" #f) (%print-items (%parts x) put write? labels))
          ((vector? x) (put "#()" #f))
          ((error-object? x)
           (put "#<error " #f)
           (%print-message (error-object-message x) (error-object-irritants x) put %show)
           (put ">" #f))
          ((%type-of x) (put (string-append "#<" (%type-name (%type-of x)) ">") #f))
          (else (put x write?)))))

(define (%print-items items put write? labels)
  (%print (%unmarked (car items)) put write? labels)
  (let ((rest (cdr items)))
    (cond ((null? rest) (put ")" #f))
          ((and (pair? rest) (not (%label rest))) (put " " #f) (%print-items rest put write? labels))
          (else (put " . " #f) (%print rest put write? labels) (put ")" #f)))))

(define (%print-shared x put write?)
  (%with-marks (lambda (mark-of) (%find-shared x mark-of) (%print x put write? (list 0)))))
(define (%show x put write?)
  (if (%cyclic? x %cell 0) (%print-shared x put write?) (%print x put write? #f)))

(define (%put-of port) (%put (if (null? port) (current-output-port) (car port))))
(define (display x . port) (%show x (%put-of port) #f))
(define (write x . port) (%show x (%put-of port) #t))
(define (write-shared x . port) (%print-shared x (%put-of port) #t))
(define (newline . port) ((%put-of port) "\n" #f))
(define (write-char character . port) ((%put-of port) (string character) #f))
(define (write-string text . rest)
  ((%put-of rest) (apply string-copy text (if (null? rest) '() (cdr rest))) #f))
(define write-simple write)

(define (%print-message message irritants put show)
  (show message put #f)
  (for-each (lambda (irritant) (put " " #f) (show irritant put #t)) irritants))

;; Ends the run. The message is cut short, so data that is huge or cyclic costs nothing.
(define (%report message irritants)
  (let ((text "") (longest 300))
    (%print-message message
                    irritants
                    (lambda (atom write?)
                      (set! text (string-append text (%text atom write?)))
                      (when (> (string-length text) longest)
                        (%fail (string-append (substring text 0 longest) " ..."))))
                    (lambda (x put write?) (%print x put write? #f)))
    (%fail text)))
