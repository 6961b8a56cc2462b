import { lazy } from "react";
import type { Feature } from "../../result";

export default {
  tabs: [
    {
      id: "trust",
      title: "Checks",
      question: "trust",
      view: "trust",
      Component: lazy(() => import("./TrustTab")),
    },
  ],
} satisfies Feature;
