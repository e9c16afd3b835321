# Two kinds of query, at least one of which prints something.
n q
a[n]
repeat q:
  case op:
    1 l r
    2 i x
where
  1 <= n, q <= 2*10^5
  1 <= l <= r <= n
  1 <= i <= n
  0 <= a, x <= 10^9
  sum (op = 1) >= 1
