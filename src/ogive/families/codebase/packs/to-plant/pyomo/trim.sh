# Leaves the quick tests that need no solver, no network, no second process, and no files that the release lacks.
cd pyomo
kept='\./(common|core|dae|gdp|network|repn|util|contrib/(cp|fbbt|fme|latex_printer|mpc|observer|piecewise|preprocessing))/.*'
find . -regextype egrep -regex '.*/(test[^/]*|[^/]*_test)\.py' -path '*/test*/*' ! -regex "$kept" -delete
rm core/tests/{examples,diet,data}/test*.py
rm common/tests/test_{dependencies,download,env,fileutils,gc,multithread,plugin,tee,tempfile,timing,unittest}.py \
    repn/tests/{ampl/test_ampl_comparison,ampl/test_ampl_nl,cpxlp/test_cpxlp,mps/test_mps}.py gdp/tests/test_gdp.py
