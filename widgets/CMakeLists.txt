# An object library, so that the resources are linked wherever the widgets are.
add_library(fixpoint_widgets OBJECT)
fixpoint_add_sources(fixpoint_widgets .)
set_target_properties(fixpoint_widgets PROPERTIES AUTOMOC ON AUTORCC ON AUTOGEN_ORIGIN_DEPENDS OFF)

find_path(INTER_FOLDER Inter-Regular.ttf PATH_SUFFIXES fonts REQUIRED)
file(GLOB icon_font ${CMAKE_PREFIX_PATH}/lib/python3.??/site-packages/qtawesome/fonts/codicon-*.ttf)
if(NOT icon_font)
  message(FATAL_ERROR "The window needs the Codicons of qtawesome, as in packaging/environment.yml")
endif()
string(REGEX REPLACE "codicon-([0-9.]+)\\.ttf$" "codicon-charmap-\\1.json" icon_names ${icon_font})
file(GLOB manual RELATIVE ${PROJECT_SOURCE_DIR} CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/*.md
     ${PROJECT_SOURCE_DIR}/docs/*.md ${PROJECT_SOURCE_DIR}/docs/pictures/*.png)
list(TRANSFORM manual REPLACE "(.+)" "<file alias=\"\\1\">${PROJECT_SOURCE_DIR}/\\1</file>")
list(JOIN manual "\n    " manual)
configure_file(${PROJECT_SOURCE_DIR}/resources/gathered.qrc.in gathered.qrc @ONLY)

target_sources(fixpoint_widgets PRIVATE ${PROJECT_SOURCE_DIR}/resources/resources.qrc
                                        ${CMAKE_CURRENT_BINARY_DIR}/gathered.qrc)
# What takes time is in the core and in Qt, so optimising further would only slow the build.
target_compile_options(fixpoint_widgets PRIVATE $<$<CONFIG:Release>:-O1>)
target_link_libraries(fixpoint_widgets PUBLIC Fixpoint::core Qt6::Widgets Qt6::Svg)
target_precompile_headers(fixpoint_widgets PRIVATE ${FIXPOINT_COMMON_HEADERS} <QApplication>
                          <QLabel> <QLineEdit> <QMainWindow> <QPainter> <QTreeView>
                          <widgets/findings/finding.h>)
