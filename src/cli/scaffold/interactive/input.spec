# What the interactor is given. It validates, generates and shrinks the cases.
n secret
where
  1 <= secret <= n <= 1000
