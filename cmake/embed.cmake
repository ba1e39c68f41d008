# Script: writes OUTPUT, a C file with the HTML page and two Python programs as terminated arrays.
function(embed name text)
  string(HEX "${text}" bytes)
  string(REGEX REPLACE "(..)" "0x\\1," bytes "${bytes}")
  file(APPEND "${OUTPUT}" "const unsigned char etf_embedded_${name}[] = {${bytes}0};\n")
endfunction()

set(folder "${CMAKE_CURRENT_LIST_DIR}/../src/render/page")
foreach(name IN ITEMS format table picking summary module_map roofline memory latency flame diff accuracy main)
  file(READ "${folder}/${name}.js" script)
  string(APPEND scripts "${script}")
endforeach()
file(READ "${folder}/style.css" style)
file(READ "${folder}/index.html" page)
string(REPLACE "/*STYLE*/" "${style}" page "${page}")
string(REPLACE "/*SCRIPTS*/" "${scripts}" page "${page}")
file(READ "${CMAKE_CURRENT_LIST_DIR}/../python/etfast/_etrecord.py" reader)

file(WRITE "${OUTPUT}" "")
embed(page "${page}")
embed(etrecord_reader "${reader}")

# The reference is a small package of its own. It keeps standard output for its answers.
set(reference "import sys
del sys.path[0]
import os, types, warnings
warnings.simplefilter('ignore')
answers = os.fdopen(os.dup(1), 'wb')
os.dup2(2, 1)
try:
    import numpy, torch
except ImportError:
    sys.exit()
sys.modules['_etfast'] = types.ModuleType('_etfast')
def load(name, text):
    module = sys.modules['_etfast.' + name] = types.ModuleType('_etfast.' + name)
    module.__package__ = '_etfast'
    exec(bytes.fromhex(text), vars(module))
    return module
")
foreach(name IN ITEMS _etrecord _graph _layers _reference)
  file(READ "${CMAKE_CURRENT_LIST_DIR}/../python/etfast/${name}.py" text HEX)
  string(APPEND reference "module = load('${name}', '${text}')\n")
endforeach()
embed(reference "${reference}module.main(answers)\n")
