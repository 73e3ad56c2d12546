;;; The derived forms. Names that start with % are hidden from programs, here and in the other files.

(define-syntax let
  (syntax-rules ()
    ((_ ((name value) ...) first . rest) ((lambda (name ...) first . rest) value ...))
    ((_ loop ((name value) ...) first . rest)
     ((begin (define (loop name ...) first . rest) loop) value ...))))

(define-syntax let*
  (syntax-rules ()
    ((_ () first . rest) (let () first . rest))
    ((_ ((name value) . others) first . rest) (let ((name value)) (let* others first . rest)))))

(define-syntax letrec*
  (syntax-rules ()
    ((_ ((name value) ...) first . rest) (let () (define name value) ... (let () first . rest)))))

(define-syntax letrec
  (syntax-rules ()
    ((_ ((name value) ...) first . rest) (letrec* ((name value) ...) first . rest))))

(define-syntax letrec-syntax
  (syntax-rules ()
    ((_ ((name rules) ...) first . rest)
     (let () (define-syntax name rules) ... (let () first . rest)))))

(define-syntax let-syntax
  (syntax-rules ()
    ((_ bindings . body) (%let-syntax bindings () . body))))

;; Gives each macro a fresh name first, so that none of them sees the others.
(define-syntax %let-syntax
  (syntax-rules ()
    ((_ ((name rules) . others) (done ...) . body)
     (%let-syntax others (done ... (name fresh rules)) . body))
    ((_ () ((name fresh rules) ...) . body)
     (letrec-syntax ((fresh rules) ...)
       (letrec-syntax ((name (syntax-rules () ((_ . operands) (fresh . operands)))) ...) . body)))))

(define-syntax and
  (syntax-rules ()
    ((_) #t)
    ((_ test) test)
    ((_ test . others) (if test (and . others) #f))))

(define-syntax when
  (syntax-rules ()
    ((_ test first . rest) (if test (begin first . rest)))))

(define-syntax unless
  (syntax-rules ()
    ((_ test first . rest) (if test (begin) (begin first . rest)))))

(define-syntax cond
  (syntax-rules (else =>)
    ((_) (begin))
    ((_ (else first . rest)) (begin first . rest))
    ((_ (test => receiver) . others)
     (let ((value test)) (if value (receiver value) (cond . others))))
    ((_ (test) . others) (or test (cond . others)))
    ((_ (test . body) . others) (if test (begin . body) (cond . others)))))

(define-syntax case
  (syntax-rules ()
    ((_ key . clauses) (let ((value key)) (%case value . clauses)))))

(define-syntax %case
  (syntax-rules (else =>)
    ((_ value) (begin))
    ((_ value (else => receiver)) (receiver value))
    ((_ value (else . body)) (begin . body))
    ((_ value ((datum ...) . body) . others)
     (if (or (eqv? value 'datum) ...) (%case value (else . body)) (%case value . others)))))

(define-syntax do
  (syntax-rules ()
    ((_ ((name first . step) ...) (test . results) command ...)
     (let loop ((name first) ...)
       (if test (begin . results) (begin command ... (loop (%do name . step) ...)))))))

(define-syntax %do
  (syntax-rules ()
    ((_ name) name)
    ((_ name step) step)))

(define-syntax quasiquote
  (syntax-rules ()
    ((_ template) (%quasiquote template ()))))

;; The second operand has one element for each inner quasiquote that is still open.
(define-syntax %quasiquote
  (syntax-rules (quasiquote unquote unquote-splicing)
    ((_ (unquote value) ()) value)
    ((_ ((unquote-splicing items)) ()) items)
    ((_ ((unquote-splicing items) . rest) ()) (append items (%quasiquote rest ())))
    ((_ (unquote inner) (_ . open)) (cons 'unquote (%quasiquote (inner) open)))
    ((_ (unquote-splicing inner) (_ . open)) (cons 'unquote-splicing (%quasiquote (inner) open)))
    ((_ (quasiquote inner) open) (cons 'quasiquote (%quasiquote (inner) (1 . open))))
    ((_ (first . rest) open) (cons (%quasiquote first open) (%quasiquote rest open)))
    ((_ #(item ...) open) (list->vector (%quasiquote (item ...) open)))
    ((_ atom open) 'atom)))

(define-syntax case-lambda
  (syntax-rules ()
    ((_ (parameters . body) ...)
     (let ((cases (list (cons 'parameters (lambda parameters . body)) ...)))
       (lambda arguments (apply (%choose-case cases arguments) arguments))))))

(define-syntax let*-values
  (syntax-rules ()
    ((_ () . body) (let () . body))
    ((_ ((names value) . others) . body)
     (call-with-values (lambda () value) (lambda names (let*-values others . body))))))

(define-syntax let-values
  (syntax-rules ()
    ((_ bindings . body) (%let-values bindings () . body))))

;; Puts each expression in a thunk first, so that none of them sees the new variables.
(define-syntax %let-values
  (syntax-rules ()
    ((_ () done . body) (let*-values done . body))
    ((_ ((names value) . others) (done ...) . body)
     (let ((thunk (lambda () value))) (%let-values others (done ... (names (thunk))) . body)))))

(define-syntax define-values
  (syntax-rules ()
    ((_ (name ...) value)
     (begin (define rest (call-with-values (lambda () value) (lambda (name ...) (list name ...))))
            (define name (let ((first (car rest))) (set! rest (cdr rest)) first)) ...))
    ((_ (name ... . others) value)
     (define-values (name ... others)
       (call-with-values (lambda () value) (lambda (name ... . others) (values name ... others)))))))

(define-syntax receive
  (syntax-rules ()
    ((_ names value . body) (let*-values ((names value)) . body))))

;; A record type is the list of its name and its fields' names.
(define-syntax define-record-type
  (syntax-rules ()
    ((_ name (constructor given ...) predicate (field . procedures) ...)
     (begin (define type (list 'name 'field ...))
            (define name type)
            (define constructor
              (let ((field #f) ...)
                (define (constructor given ...) (%record type field ...))
                constructor))
            (define (predicate object) (eq? (%type-of object) type))
            (%define-record-type type field . procedures) ...))))

(define-syntax %define-record-type
  (syntax-rules ()
    ((_ type field) (begin))
    ((_ type field getter) (define getter (%getter type 'field)))
    ((_ type field getter setter)
     (begin (define getter (%getter type 'field)) (define setter (%setter type 'field))))))

(define-syntax parameterize
  (syntax-rules ()
    ((_ ((parameter value) ...) . body)
     (%parameterize (list parameter ...) (list value ...) (lambda () . body)))))

(define-syntax guard
  (syntax-rules (else)
    ((_ (name clause ... (else . last)) . body)
     (%guard (lambda () . body) (lambda (name pass-on) (cond clause ... (else . last)))))
    ((_ (name clause ...) . body)
     (%guard (lambda () . body) (lambda (name pass-on) (cond clause ... (else (pass-on))))))))

(define-syntax delay-force
  (syntax-rules ()
    ((_ promise) (%make-promise (cons #f (lambda () promise))))))

(define-syntax delay
  (syntax-rules ()
    ((_ value) (delay-force (%make-promise (cons #t value))))))

(define-syntax cons-stream
  (syntax-rules ()
    ((_ first rest) (cons first (delay rest)))))

(define-syntax assert
  (syntax-rules ()
    ((_ test . notes) (or test (error "assertion failed:" 'test . notes)))))

;; The error comes when this is reached, not when it is expanded.
(define-syntax syntax-error
  (syntax-rules ()
    ((_ message form ...) (error message 'form ...))))

;; Every name is there without it.
(define-syntax import
  (syntax-rules ()
    ((_ . libraries) (begin))))

;; gclab times the whole run.
(define-syntax time
  (syntax-rules ()
    ((_ expression) expression)))

;; (%define-aliases (new old) ...)
(define-syntax %define-aliases
  (syntax-rules ()
    ((_ (new old) ...) (begin (define new old) ...))))

;; The compiler turns these calls into instructions. The procedures are for passing around.
(define-syntax %define-instructions
  (syntax-rules ()
    ((_ parameters name ...) (begin (define (name . parameters) (name . parameters)) ...))))
