ks_layer(ks_model RECURSE)
set_target_properties(ks_model PROPERTIES AUTOMOC ON)
target_link_libraries(ks_model PUBLIC ks_engine ks_report Qt6::Gui)
target_precompile_headers(ks_model PRIVATE ${KS_STANDARD_HEADERS} <QAbstractItemModel> <QObject> <QTimer>)
