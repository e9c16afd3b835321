# Numbers too long for any integer type.
a
b
where
  a, b in "0" | "-"? [1-9] [0-9]{0,999}
