add_executable(flash_sale flash_sale/main.cpp flash_sale/processes.cpp flash_sale/seller.cpp flash_sale/stock.cpp)
target_link_libraries(flash_sale PRIVATE kvlease::kvlease PkgConfig::kvlease_hiredis)

foreach(example gateway prometheus singleton_cron worker_pool)
  add_executable(${example} ${example}/main.cpp)
  target_link_libraries(${example} PRIVATE kvlease::kvlease)
endforeach()
