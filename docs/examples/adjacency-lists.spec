# Lines that carry their own length.
n
repeat n:
  k neighbour[k]
where
  1 <= n <= 1000
  0 <= k < n
  sum k <= 10^5
  1 <= neighbour <= n
  neighbour != index(k)
  distinct neighbour
