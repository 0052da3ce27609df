# An object library, so that the resources are linked wherever the widgets are.
add_library(fixpoint_widgets OBJECT)
fixpoint_add_sources(fixpoint_widgets .)
set_target_properties(fixpoint_widgets PROPERTIES AUTOMOC ON AUTORCC ON AUTOGEN_ORIGIN_DEPENDS OFF)
target_sources(fixpoint_widgets PRIVATE ${PROJECT_SOURCE_DIR}/resources/resources.qrc)
# What takes time is in the core and in Qt, so optimising further would only slow the build.
target_compile_options(fixpoint_widgets PRIVATE $<$<CONFIG:Release>:-O1>)
target_link_libraries(fixpoint_widgets PUBLIC Fixpoint::core Qt6::Widgets Qt6::Svg)
target_precompile_headers(fixpoint_widgets PRIVATE ${FIXPOINT_COMMON_HEADERS} <QApplication>
                          <QLabel> <QLineEdit> <QMainWindow> <QPainter> <QTreeView>
                          <widgets/findings/finding.h>)
