# Leaves the quick tests of analysis and refactoring. The others are slow, or need pip or a second process.
rm -r ropetest-package-fixtures
cd ropetest
rm -r conftest.py contrib/autoimport contrib/autoimporttest.py doatest.py historytest.py objectdbtest.py \
    projecttest.py reprtest.py runmodtest.py serializer_test.py type_hinting_test.py versioningtest.py \
    refactor/movetest.py
sed -i '/^import ropetest.refactor.movetest$/d' refactor/__init__.py
sed -i '/^class DynamicOITest/,/^class NewStaticOITest/{/^class NewStaticOITest/!d}' advanced_oi_test.py
