# The statement's input section. It validates, generates and shrinks the cases.
n
a[n]
where
  1 <= n <= 1000
  -10^9 <= a <= 10^9
