cmake_minimum_required(VERSION 3.16)
project(avlen_ros)

option(INTERFACES_ONLY "Leave out the code, which pip has installed" OFF)

find_package(ament_cmake REQUIRED)
find_package(ament_cmake_python REQUIRED)
find_package(rosidl_default_generators REQUIRED)
set(message_packages builtin_interfaces geometry_msgs sensor_msgs std_msgs)
foreach(package ${message_packages})
  find_package(${package} REQUIRED)
endforeach()

file(GLOB interfaces RELATIVE ${PROJECT_SOURCE_DIR} CONFIGURE_DEPENDS
  msg/*.msg srv/*.srv action/*.action)
rosidl_generate_interfaces(${PROJECT_NAME} ${interfaces} DEPENDENCIES ${message_packages})
ament_export_dependencies(rosidl_default_runtime)

# CMake refuses to export NumPy's headers from a virtual environment inside this folder.
set(converters ${PROJECT_NAME}__rosidl_generator_py)
if(TARGET ${converters})
  get_target_property(headers ${converters} INTERFACE_INCLUDE_DIRECTORIES)
  set_property(TARGET ${converters} PROPERTY
    INTERFACE_INCLUDE_DIRECTORIES "$<BUILD_INTERFACE:${headers}>")
endif()

if(NOT INTERFACES_ONLY)
  # Built with a virtual environment's Python, the nodes run in it whichever one is active.
  get_filename_component(bin "${Python3_EXECUTABLE}" DIRECTORY)
  set(node_python python3)
  file(READ scripts/node node_script)
  if(EXISTS "${bin}/../pyvenv.cfg")
    set(node_python "${Python3_EXECUTABLE}")
    string(REPLACE "/usr/bin/env python3" "${node_python}" node_script "${node_script}")
    install(PROGRAMS "${bin}/avlen" DESTINATION bin OPTIONAL)
  endif()
  file(WRITE ${PROJECT_BINARY_DIR}/draft/node "${node_script}")
  # A linked install keeps the permissions of the file that it links to.
  file(COPY ${PROJECT_BINARY_DIR}/draft/node DESTINATION ${PROJECT_BINARY_DIR} FILE_PERMISSIONS
    OWNER_READ OWNER_WRITE OWNER_EXECUTE GROUP_READ GROUP_EXECUTE WORLD_READ WORLD_EXECUTE)
  file(WRITE ${PROJECT_BINARY_DIR}/node_python "${node_python}")
  install(FILES ${PROJECT_BINARY_DIR}/node_python DESTINATION share/${PROJECT_NAME})

  # The nodes join the generated Python package, which has an __init__.py of its own.
  file(GLOB_RECURSE files RELATIVE ${PROJECT_SOURCE_DIR} CONFIGURE_DEPENDS avlen_ros/*)
  list(FILTER files EXCLUDE REGEX "__pycache__|^avlen_ros/__init__\\.py$")
  foreach(file ${files})
    get_filename_component(folder ${file} DIRECTORY)
    install(FILES ${file} DESTINATION ${PYTHON_INSTALL_DIR}/${folder})
    if(file MATCHES "^avlen_ros/nodes/([a-z][a-z0-9_]*)\\.py$")
      install(PROGRAMS ${PROJECT_BINARY_DIR}/node
        DESTINATION lib/${PROJECT_NAME} RENAME ${CMAKE_MATCH_1})
    endif()
  endforeach()
  install(DIRECTORY avlen_core DESTINATION ${PYTHON_INSTALL_DIR} PATTERN __pycache__ EXCLUDE)
  install(DIRECTORY compat config launch DESTINATION share/${PROJECT_NAME})

  if(BUILD_TESTING)
    find_package(ament_cmake_pytest REQUIRED)
    # The plugins that our libraries bring need a newer pytest than Ubuntu 22.04's.
    set(ENV{PYTEST_DISABLE_PLUGIN_AUTOLOAD} 1)
    # The time allows for compiling Numba's kernels, and for downloading the text encoder.
    ament_add_pytest_test(installed test/installed TIMEOUT 900 WORKING_DIRECTORY ${PROJECT_BINARY_DIR}
      ENV PYTEST_DISABLE_PLUGIN_AUTOLOAD=1 "NODE_PYTHON=${node_python}")
  endif()
endif()

ament_package()
