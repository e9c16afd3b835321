# A polygon whose sides do not cross or touch, and a point.
n
repeat n:
  x y
px py
where
  3 <= n <= 10^5
  -10^6 <= x, y, px, py <= 10^6
  polygon (x, y)
