# A triangle of numbers, and then the half of a symmetric matrix above its diagonal.
n
repeat n: a[i]
repeat n-1: d[n-i]
where
  1 <= n <= 100
  0 <= a <= 99
  1 <= d <= 10^9
