find_library(QCUSTOMPLOT_LIBRARY NAMES QCustomPlotQt6 qcustomplot-qt6 REQUIRED)
find_library(QSCINTILLA_LIBRARY qscintilla2_qt6 REQUIRED)

ks_layer(ks_ui .)
set_target_properties(ks_ui PROPERTIES AUTOMOC ON)
target_link_libraries(ks_ui PUBLIC ks_model Qt6::Widgets Qt6::Svg Qt6::PrintSupport ${QCUSTOMPLOT_LIBRARY}
                                   ${QSCINTILLA_LIBRARY})
target_precompile_headers(ks_ui PRIVATE ${KS_STANDARD_HEADERS} <QAction> <QApplication> <QBoxLayout> <QComboBox>
                          <QLabel> <QLineEdit> <QMenu> <QPainter> <QPushButton> <QTableView> <QTimer> <QTreeView>)
