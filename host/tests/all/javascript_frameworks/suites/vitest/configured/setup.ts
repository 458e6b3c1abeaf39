beforeEach((context) => void (context.user = "ann"));
