"""Commands for API keys."""

import sys
from typing import Annotated, Literal

import typer

from labelplan.cli.options import DataDir, existing_service

commands = typer.Typer(no_args_is_help=True, help="API keys; each belongs to a tenant.")


@commands.command()
def create(
    tenant: Annotated[str, typer.Option(help="Keys of one tenant share its corpora.")] = "default",
    name: Annotated[str, typer.Option(help="A note on whose key it is.")] = "",
    role: Annotated[Literal["write", "read"], typer.Option(help="A `read` key changes nothing.")] = "write",
    data_dir: DataDir = None,
) -> None:
    """Make a key and print it. It cannot be shown again."""
    from labelplan.access import keys

    secret = keys.new_secret()
    with existing_service(data_dir, may_be_new=True) as runtime, runtime.transaction() as db:
        key = keys.create_key(db, tenant, name, secret, role)
    print(f"Made {key.id} for the tenant {tenant}:", file=sys.stderr)
    print(secret)


@commands.command("list")
def list_(data_dir: DataDir = None) -> None:
    """Show each key's ID, tenant, state, date and name."""
    from labelplan.access import keys

    with existing_service(data_dir) as runtime, runtime.session() as db:
        for key in keys.list_keys(db):
            state = "revoked" if key.revoked_at else "active" if key.role == "write" else "read-only"
            print(key.id, key.tenant, state, key.created_at.date(), key.name, sep="\t")


@commands.command()
def revoke(
    key_id: Annotated[str, typer.Argument(help="From `keys list`.")], data_dir: DataDir = None
) -> None:
    """Refuse a key from its next request on."""
    from labelplan.access import keys

    with existing_service(data_dir) as runtime, runtime.transaction() as db:
        keys.revoke_key(db, key_id)
    print(f"Revoked {key_id}.")
