# One value that depends on another.
n b m
where
  1 <= n <= 10^9
  0 <= b, m <= n
  if b = 0: m = 0
