# A matrix of bounded area.
n m
repeat n:
  a[m]
where
  1 <= n, m <= 10^5
  n*m <= 2*10^5
  0 <= a <= 255
