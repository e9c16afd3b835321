# A rectangle that holds neither the origin nor a given point.
x y
x1 y1 x2 y2
where
  1 <= x, y <= 10^12
  1 <= x1 <= x2 <= 10^12
  1 <= y1 <= y2 <= 10^12
  not (x1 <= x <= x2 and y1 <= y <= y2)
