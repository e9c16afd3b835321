# Reals with one decimal.
n
repeat n:
  quality years
where
  1 <= n <= 100
  decimals quality, years 1
  0 < quality <= 1
  0 < years <= 100
