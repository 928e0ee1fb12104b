cmake_minimum_required(VERSION 3.20)
project(sograb_ros)

include(cmake/ros_wheels.cmake)

find_package(ament_cmake REQUIRED)
find_package(rosidl_default_generators REQUIRED)
set(message_dependencies builtin_interfaces geometry_msgs sensor_msgs std_msgs)
foreach(dependency IN LISTS message_dependencies)
  find_package(${dependency} REQUIRED)
endforeach()

file(GLOB interfaces RELATIVE ${PROJECT_SOURCE_DIR} CONFIGURE_DEPENDS
  msg/*.msg srv/*.srv action/*.action)
rosidl_generate_interfaces(${PROJECT_NAME} ${interfaces} DEPENDENCIES ${message_dependencies})

# ament_python_install_package would collide with the generated package of the same name.
ament_get_python_install_dir(python_dir)
install(DIRECTORY sograb_ros/ DESTINATION ${python_dir}/${PROJECT_NAME}
  PATTERN __pycache__ EXCLUDE)
# The code finds its settings and its bags' message definitions beside itself.
install(DIRECTORY config msg DESTINATION ${python_dir}/${PROJECT_NAME})
# Messages and shipped rigs name pages of the manual, whose links lead to these neighbours.
install(DIRECTORY config docs examples launch DESTINATION share/${PROJECT_NAME}
  PATTERN __pycache__ EXCLUDE)
install(FILES CHANGELOG.md CITATION.cff LICENSE README.md DESTINATION share/${PROJECT_NAME})

function(install_program name module destination)
  configure_file(cmake/program.in programs/${name} @ONLY)
  install(PROGRAMS ${PROJECT_BINARY_DIR}/programs/${name} DESTINATION ${destination})
endfunction()

file(GLOB_RECURSE nodes CONFIGURE_DEPENDS sograb_ros/nodes/*_node.py)
foreach(node IN LISTS nodes)
  string(REGEX REPLACE ".*/(.*)_node\\.py$" "\\1" name ${node})
  install_program(${name} sograb_ros.nodes.core.host lib/${PROJECT_NAME})
endforeach()
install_program(sograb sograb_ros.cli.main bin)

if(BUILD_TESTING)
  find_package(ament_cmake_pytest REQUIRED)
  ament_add_pytest_test(pytest test WORKING_DIRECTORY ${PROJECT_SOURCE_DIR} TIMEOUT 1800)
endif()

ament_export_dependencies(rosidl_default_runtime)
ament_package()
