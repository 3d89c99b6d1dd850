from twice import double

print(double(2), double(3))
