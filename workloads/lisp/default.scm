;;; The program that `lisp` runs when it is given none: a bank whose accounts are closures.
;;;
;;; An account's procedures are defined in its environment and closed over it, so each account that
;;; is closed leaves a cycle. Its history is a plain list, which dies by counts unless it hangs from
;;; that cycle. workloads/lisp.cpp works out the live size from these shapes.

(define history-length 8)

(define (make-account history)
  (define (deposit! amount)
    (set! history (cons amount (list-head history (- history-length 1)))))
  (define (balance)
    (fold-left + 0 history))
  (define (self message)
    (case message
      ((deposit!) deposit!)
      ((balance) balance)
      (else (error "unknown message:" message))))
  self)

(define (random-amounts count)
  (if (= count 0)
      '()
      (cons (random 1000) (random-amounts (- count 1)))))

(define (open-account) (make-account (random-amounts history-length)))

(define size (workload-size))
(define bank (make-vector size #f))

(do ((number 0 (+ number 1))) ((= number size))
  (vector-set! bank number (open-account)))

;; Closes one account, pays part of its balance into another, and opens a new one in its place.
(define (trade!)
  (let* ((number (random size))
         (balance (((vector-ref bank number) 'balance))))
    (((vector-ref bank (random size)) 'deposit!) (quotient balance history-length))
    (vector-set! bank number (open-account))))

(do ((trades 0 (+ trades 1))) ((= trades (* 3 size)))
  (trade!))

(display size)
(display " accounts hold ")
(display (do ((number 0 (+ number 1))
              (total 0 (+ total (((vector-ref bank number) 'balance)))))
             ((= number size) total)))
(newline)
