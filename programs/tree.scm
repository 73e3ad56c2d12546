;;; A persistent search tree of records. Each insertion copies a path, so old nodes keep dying.

(define-record-type node (make-node key left right) node?
  (key key)
  (left left)
  (right right))

(define (insert tree new)
  (cond ((not tree) (make-node new #f #f))
        ((< new (key tree)) (make-node (key tree) (insert (left tree) new) (right tree)))
        (else (make-node (key tree) (left tree) (insert (right tree) new)))))

(define (keys tree tail)
  (if tree (keys (left tree) (cons (key tree) (keys (right tree) tail))) tail))

(define numbers (map (lambda (index) (random 1000000)) (iota (workload-size))))

(display (equal? (keys (fold-left insert #f numbers) '()) (sort numbers <)))
(newline)
