# The statement's output section. It may use the names of input.spec.
l r
where
  1 <= l <= r <= n
