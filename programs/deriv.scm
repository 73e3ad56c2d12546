;;; Symbolic differentiation: short lists, made by map and quasiquote.

(define (derive term)
  (cond ((not (pair? term)) (if (eq? term 'x) 1 0))
        ((memq (car term) '(+ -)) (cons (car term) (map derive (cdr term))))
        ((eq? (car term) '*)
         (let ((left (cadr term)) (right (caddr term)))
           `(+ (* ,(derive left) ,right) (* ,left ,(derive right)))))
        (else (error "cannot derive" term))))

(define polynomial '(+ (* 3 (* x (* x x))) (* a (* x x)) (- (* b x) 5)))

(display (do ((left (* 2 (workload-size)) (- left 1))
              (result #f (derive polynomial)))
             ((= left 0) result)))
(newline)
