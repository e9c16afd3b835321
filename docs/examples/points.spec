# Distinct points in the plane.
n
repeat n:
  x y
where
  3 <= n <= 10^5
  abs(x) <= 10^9
  abs(y) <= 10^9
  distinct (x, y)
