# A permutation with no fixed point.
n
p[n]
where
  2 <= n <= 2*10^5
  permutation p
  p != index(p)
