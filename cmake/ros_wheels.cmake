# Two exported include folders stop CMake when ROS comes from wheels: those of the machine that
# built the wheels, and NumPy's when the virtual environment lies inside this tree.
function(drop_unusable_include_folders)
  get_property(imported DIRECTORY PROPERTY IMPORTED_TARGETS)
  list(FILTER imported INCLUDE REGEX "__rosidl_generator_py$")
  foreach(target IN LISTS imported ITEMS ${PROJECT_NAME}__rosidl_generator_py)
    get_property(folders TARGET ${target} PROPERTY INTERFACE_INCLUDE_DIRECTORIES)
    list(FILTER folders EXCLUDE REGEX "^/opt/python/|/site-packages/numpy/")
    set_property(TARGET ${target} PROPERTY INTERFACE_INCLUDE_DIRECTORIES ${folders})
  endforeach()
endfunction()

cmake_language(DEFER CALL drop_unusable_include_folders)
