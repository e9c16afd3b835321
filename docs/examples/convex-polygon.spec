# A strictly convex polygon, listed anticlockwise.
n
repeat n:
  x y
where
  3 <= n <= 10^5
  -10^9 <= x, y <= 10^9
  convex (x, y)
