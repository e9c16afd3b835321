# A weighted tree, a string and range queries.
n q
tree n: u v w
s
repeat q:
  l r
where
  2 <= n <= 10^5
  1 <= q <= 10^5
  1 <= w <= 10^9
  s in [a-z]{n}
  1 <= l <= r <= n
