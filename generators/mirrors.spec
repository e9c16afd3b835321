# n mirrors, and a target at (a, b). The ray starts at the origin.
n a b
repeat n:
  x y kind
where
  1 <= n <= 200
  -10^6 <= a, b, x, y <= 10^6
  kind in [/\\]
  distinct (x, y)
  (x, y) != (0, 0)
  (x, y) != (a, b)
  (a, b) != (0, 0)
