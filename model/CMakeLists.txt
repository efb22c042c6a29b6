ks_layer(ks_model .)
set_target_properties(ks_model PROPERTIES AUTOMOC ON)
target_link_libraries(ks_model PUBLIC ks_client Qt6::Gui)
target_precompile_headers(ks_model PRIVATE ${KS_STANDARD_HEADERS} <QAbstractItemModel> <QObject> <QTimer>)
