# wavesim_add_test(<name> SOURCES <file>... [GPU <gfx942>] [OPTIONS <option>...])
#
# Adds a CTest test that fails where a file has a hazard. Sources are relative to the current
# source directory, and may be generator expressions such as $<TARGET_FILE:kernels>.

find_program(WAVESIM_EXECUTABLE wavesim REQUIRED)

function(wavesim_add_test name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "GPU" "SOURCES;OPTIONS")
  if(arg_UNPARSED_ARGUMENTS OR NOT arg_SOURCES)
    message(FATAL_ERROR "usage: wavesim_add_test(name SOURCES file... [GPU gfx942] [OPTIONS ...])")
  endif()
  if(arg_GPU)
    list(APPEND arg_OPTIONS "--target=${arg_GPU}")
  endif()
  add_test(
    NAME "${name}"
    COMMAND "${WAVESIM_EXECUTABLE}" check ${arg_OPTIONS} -- ${arg_SOURCES}
    WORKING_DIRECTORY "${CMAKE_CURRENT_SOURCE_DIR}")
endfunction()
