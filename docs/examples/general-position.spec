# Points of which no three are in line.
n
repeat n:
  x y
where
  1 <= n <= 2000
  0 <= x, y <= 10^4
  noncollinear (x, y)
