;;; Procedures, continuations, exceptions, parameters and promises.

(define (apply f first . rest) (%apply f (%cons* first rest)))

(define (%accepts? parameters arguments)
  (if (pair? parameters)
      (and (pair? arguments) (%accepts? (cdr parameters) (cdr arguments)))
      (or (symbol? parameters) (null? arguments))))
(define (%choose-case cases arguments)
  (cond ((null? cases) (%expected "the arguments of one of its cases" arguments))
        ((%accepts? (caar cases) arguments) (cdar cases))
        (else (%choose-case (cdr cases) arguments))))

(define-record-type %values (%make-values items) %values? (items %values-items))
(define (%pack items) (if (and (pair? items) (null? (cdr items))) (car items) (%make-values items)))
(define (values . items) (%pack items))
(define (call-with-values producer consumer)
  (let ((result (producer)))
    (if (%values? result) (%apply consumer (%values-items result)) (consumer result))))

;;; Continuations. %winds has (depth before . after) for each dynamic-wind that is open.

(define %winds '())
(define (%depth winds) (if (null? winds) 0 (caar winds)))

(define (dynamic-wind before thunk after)
  (before)
  (set! %winds (cons (cons* (+ (%depth %winds) 1) before after) %winds))
  (let ((result (thunk)))
    (set! %winds (cdr %winds))
    (after)
    result))

(define (%wind-to target)
  (cond ((eq? %winds target))
        ((< (%depth %winds) (%depth target))
         (%wind-to (cdr target))
         ((cadar target))
         (set! %winds target))
        (else (let ((after (cddar %winds)))
                (set! %winds (cdr %winds))
                (after)
                (%wind-to target)))))

;; %capture takes the calls that wait, so nothing else may be on the stack: it comes first.
(define (call-with-current-continuation receiver)
  (let ((calls (%capture)) (winds %winds))
    (receiver (lambda results (%wind-to winds) (%jump calls (%pack results))))))
(define call/cc call-with-current-continuation)

(define (exit . status)
  (%wind-to '())
  (if (memv (%optional status 0) '(0 #t))
      (%halt)
      (%report "the program exits with status" status)))
(define emergency-exit exit)

;;; Parameters. One gives its cell, (value . converter), to whoever passes it %cell.

(define %cell (list 'cell))
(define (make-parameter value . converter)
  (let* ((convert (%optional converter values))
         (cell (cons (convert value) convert)))
    (lambda key (if (and (pair? key) (eq? (car key) %cell)) cell (car cell)))))

(define (%parameterize parameters given thunk)
  (let* ((cells (map (lambda (parameter) (parameter %cell)) parameters))
         (others (map (lambda (cell value) (list ((cdr cell) value))) cells given))
         (swap! (lambda ()
                  (for-each (lambda (cell other)
                              (let ((value (car cell)))
                                (set-car! cell (car other))
                                (set-car! other value)))
                            cells
                            others))))
    (dynamic-wind swap! thunk swap!)))

;;; Exceptions.

(define-record-type %error (%make-error message irritants) error-object?
  (message error-object-message)
  (irritants error-object-irritants))
(define error? error-object?)
(define (read-error? x) #f)
(define (file-error? x) #f)

(define %handlers '())
(define (%with-handlers handlers thunk)
  (let ((outer %handlers))
    (dynamic-wind (lambda () (set! %handlers handlers)) thunk (lambda () (set! %handlers outer)))))
(define (with-exception-handler handler thunk) (%with-handlers (cons handler %handlers) thunk))

;; Calls (act handler), with the handlers outside that one in force.
(define (%handle object act)
  (cond ((pair? %handlers)
         (let ((handler (car %handlers))) (%with-handlers (cdr %handlers) (lambda () (act handler)))))
        ((error-object? object)
         (%report (error-object-message object) (error-object-irritants object)))
        (else (%report "uncaught exception:" (list object)))))
(define (raise-continuable object) (%handle object (lambda (handler) (handler object))))
(define (raise object)
  (%handle object (lambda (handler) (handler object) (error "a handler returned from" object))))

;; The machine calls this too.
(define (%signal irritants message) (raise (%make-error message irritants)))
(define (error message . irritants) (%signal irritants message))

;; Each continuation is given a thunk to run. If no clause applies, the exception goes on from where
;; it was raised.
(define (%guard body clauses)
  ((call/cc
    (lambda (outside)
      (with-exception-handler
       (lambda (object)
         ((call/cc
           (lambda (inside)
             (let ((pass-on (lambda () (inside (lambda () (raise-continuable object))))))
               (outside (lambda () (clauses object pass-on))))))))
       (lambda () (let ((result (body))) (lambda () result))))))))

;;; Promises. The state is (#t . value) or (#f . thunk), and a chain of delay-force shares one.

(define-record-type %promise (%make-promise state) promise? (state %state %set-state!))
(define (make-promise value) (if (promise? value) value (%make-promise (cons #t value))))

(define (force promise)
  (if (promise? promise) (%force promise (%state promise)) promise))
(define (%force promise state)
  (if (car state)
      (cdr state)
      (let* ((next ((cdr state))) (state (%state promise)))
        (unless (car state)
          (let ((result (%state next)))
            (set-car! state (car result))
            (set-cdr! state (cdr result))
            (%set-state! next state)))
        (%force promise state))))

(define (stream-cdr stream) (force (cdr stream)))
(define (stream-pair? x) (and (pair? x) (promise? (cdr x))))
(%define-aliases (stream-car car) (stream-null? null?) (empty-stream? null?)
                 (the-empty-stream nil) (stream-nil nil))
