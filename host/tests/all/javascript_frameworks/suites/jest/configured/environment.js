process.env.REGION = "north";
