# Leaves the tests that need no fonts, images or compiled code. The Cython source would give the Python away.
rm -r integration_tests
find src \( -name '*.pyx' -o -name '*.pxd' -o -name '*.c' -o -name '*.cpp' \) -delete
cd tests
rm -r conftest.py test_09_cython_acceleration test_05_tools/test_515a_fonts_truetype.py
cd test_08_addons
rm test_806_* test_810_* test_811[abc]_* test_812_* test_814_* test_821_* test_82[3-7]_*
