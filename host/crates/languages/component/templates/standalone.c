#include <tapgate.h>

void run(void) {
    check_subset(TG_JSON({"sku": "tea", "count": 2}), TG_JSON({"sku": "tea"}), "the order is for tea");
}
