import { useMutation } from "@tanstack/react-query";
import { type ReactNode, useState } from "react";
import { api, queryClient, unwrap } from "../api";
import { Button, Checkbox, ErrorNotice, Field } from "../ui";
import { RECOVERY_CODE } from "./Recovery";

type Props = {
  label: string;
  hint: string;
  action: string;
  password?: boolean;
  send: (secret: string) => Promise<unknown>;
  children?: ReactNode;
};

function SecretForm({ label, hint, action, password, send, children }: Props) {
  const [secret, setSecret] = useState("");
  const sending = useMutation({
    mutationFn: send,
  });
  return (
    <form
      className="stack tight"
      onSubmit={(event) => {
        event.preventDefault();
        sending.mutate(secret);
      }}
    >
      <Field label={label} hint={hint}>
        <input
          type={password ? "password" : "text"}
          autoComplete={password ? "current-password" : "off"}
          spellCheck={false}
          required
          value={secret}
          onChange={(event) => setSecret(event.target.value)}
        />
      </Field>
      {children}
      <ErrorNotice error={sending.error} />
      <div>
        <Button type="submit" variant={password ? "primary" : undefined} busy={sending.isPending}>
          {action}
        </Button>
      </div>
    </form>
  );
}

export function LabKeyForm() {
  return (
    <SecretForm
      label="Lab key"
      hint="Whoever runs this server has it. You enter it once in each browser."
      action="Continue"
      password
      send={async (key) => {
        const { recovery_code } = await unwrap(api.POST("/api/session", { body: { key } }));
        if (recovery_code) queryClient.setQueryData(RECOVERY_CODE, recovery_code);
        await queryClient.invalidateQueries();
      }}
    />
  );
}

export function ArrivalForm({ signedIn }: { signedIn?: boolean }) {
  const [bring_studies, setBringing] = useState(false);
  return (
    <SecretForm
      label="Your code"
      hint={
        signedIn
          ? "This browser switches to the code’s studies. Whoever is signed in now will need their recovery code."
          : "Your recovery code, or one made under Account in your other browser. With neither, ask whoever runs this server to recover your studies."
      }
      action="Open my studies"
      send={async (code) => {
        await unwrap(api.POST("/api/session/arrivals", { body: { code, bring_studies } }));
        // A full load, so that nothing of the last person's stays in memory.
        location.reload();
      }}
    >
      {signedIn && (
        <Checkbox checked={bring_studies} onChange={setBringing}>
          The studies here are mine too: move them along
        </Checkbox>
      )}
    </SecretForm>
  );
}
