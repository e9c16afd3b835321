# Intervals in any order, of which one may end where another starts.
n
repeat n:
  l r
where
  1 <= n <= 10^5
  0 <= l < r <= 10^9
  disjoint (l, r) touching
