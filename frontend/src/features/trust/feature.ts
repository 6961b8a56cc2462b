import { lazy } from "react";
import type { Feature } from "../../result";

export default {
  tabs: [
    {
      id: "trust",
      title: "Can I trust this?",
      Component: lazy(() => import("./TrustTab")),
    },
  ],
} satisfies Feature;
