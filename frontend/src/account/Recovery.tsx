import { skipToken, useMutation, useQuery } from "@tanstack/react-query";
import { api, queryClient, unwrap } from "../api";
import { Button, Card, ErrorNotice } from "../ui";
import { Secret } from "./Secret";

/** The server keeps only a digest, so the code is held here until its owner has kept it. */
export const RECOVERY_CODE = ["recovery code"];

export function Recovery({ kept }: { kept: boolean }) {
  const { data: code } = useQuery<string | null>({ queryKey: RECOVERY_CODE, queryFn: skipToken });
  const step = useMutation({
    async mutationFn() {
      if (code) await unwrap(api.POST("/api/session/recovery/kept"));
      const made = code ? null : await unwrap(api.POST("/api/session/recovery"));
      await queryClient.invalidateQueries({ queryKey: ["session"] });
      queryClient.setQueryData(RECOVERY_CODE, made?.code ?? null);
    },
  });
  return (
    <>
      <p className="muted small">
        If this browser’s cookies are cleared, this code opens your studies again. Keep it like a
        password.
      </p>
      <div className="row recovery">
        {code && <Secret label="Recovery code" value={code} />}
        <Button busy={step.isPending} onClick={() => step.mutate()}>
          {code ? "I have kept it" : kept ? "Replace the code" : "Show a new code"}
        </Button>
      </div>
      <ErrorNotice error={step.error} />
    </>
  );
}

export function RecoveryReminder() {
  return (
    <Card className="recovery-reminder">
      <div className="stack tight">
        <strong>Keep your recovery code</strong>
        <Recovery kept={false} />
      </div>
    </Card>
  );
}
