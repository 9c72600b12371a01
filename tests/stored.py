"""What users have stored with a release."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Link:
    """A link, and what was on the screen of the release that made it."""

    page: str
    text: str
    data: str | int  # a table's name, or the number of drawn points
    model: dict  # the settings that are not the default
    settings: dict  # the page's own, under the names that they had then
    figures: tuple  # every decimal number in the page's first sentence


# Made by the first release. It must open, just as it is, in every later one.
VERSION_1 = (
    "1.eNo9UctuwkAM_JXK5wglKeGQW1v6-IMeqgqZxIQVmwR2HQJF_HvHgVbRKNqZscfrvVAdeHRdQ-WFTlR-ZbM0yYE5"
    "UNz_6SzLi--Eznf98Y7i32eqcmhEIzyoSLLpy8F7Xos3mp4ooWfgBVgCr8Ab8A58EKwdtzI5T2RpCVWeYzTl6GS0EX"
    "0_WsA0VAp-65otiAWIxURw3EulVGLOa0KxYi81lRoGwYnbvRdrY0FU0mcfdlI_yOkmwOF-wGdpill6F2XqA1qsiTXs"
    "g2tch1KY98EdWeHZsI9oL7XTvzDLFlUsNlreYZBg28tnBTY3LXPNZ7vrbbLWReWdncnLRlf9oAjYUTmHJhpcBaXlbs"
    "uq3EEaBRe3ZVNtpV0lq3gYOCAfL-GmTp3gHJWu119W-47E"
)

# Made by release 2.0.0, on each of its pages.
VERSION_2 = {
    "playground": Link(
        "playground",
        "2.eNo9UdFu2zAM_Bc9a4Itx3Hqt3Zb238IhoKxGVuoYmeSnLQN8u87Kl0eCJHHI0UeLypySm4aomov6u_C4VO125"
        "Wxta5M8UerHX0yciksrNXBxUTvEivP-_Q2L0lp9a7aCjlOwXXIHGgaKSWakDqzG8Yk_F5Kp44BJpc77F2IUh478h"
        "gAiDB6Cj3APVNaAr_dG1yuKBwDx3H2vWqnxXutjnN0yZ34FoPRU6J70mOE_z4NnDfsaDpR_NGx9_etvrHgTuRvmH"
        "QKdM5TXdQHFKlMo62p9co0Vq-NfYD3UMJb1RLqxpSNrk3V6G8mpBMlrWlEyWoDfg0cNbVUW7Mugds1vA2cjTSspJ"
        "eInigMLFtvC11oq8tsZX4LXYLhaceywVY9Qq0n2E_YL9hv2DPsBfaqQJ3owJn5oWQm7OspRsmcHJ9lQT-f5SuDz_"
        "L3IzQHUArSZITikbuk2tIU19vFGEfYk4_QL9Lh6FkayVe445Ofd1Eu674QlgVmmF3kXA6Updaizxzc4HAjBe5R5E"
        "98b8q9S8LL57j-AzLGyI8",
        11,
        {"k": 3, "metric": "manhattan", "weights": "distance"},
        {"canvas-cells": True, "canvas-rival": True},
        (),
    ),
    "question": Link(
        "playground",
        "2.eNo9Ustu20AM_JVgz9uFHpbl-FI0ff5BD0YR0BItLbKW3F3Kcmr43ztUEh8IcYfD11BXk1jED10y26v5O3F8Nd"
        "vdyhWVLV32x5o9vTJiEie25uiT0Iu-TeCDPI-TGGtezLZEjCX6BpEjDT2J0IDQzL7rRfmtpg4NAxS_VDj4mDQ9NR"
        "QwABBltBRbgAcmmSI_3wtcb0jsI6d-DK3ZDlMI1pzG5MWf-e0NRktC92DACB8-dbxs2NBwpvSp4RDuW71j0Z8pfG"
        "BQIokfB80Rvgim-937pn9oAqX0MPshfTY37RhpXqa_mguUK11tC1fZlasLu3bFI7zHHN6q0qetXV7bypW1fWdCYl"
        "W8cLUqXm7Ar4Ajp9Lswq1z4MUa3gbORguWWkuPIxQ7VnV2mc1sYfPF8uWb2RyMQHvWTXfmC1R9gn2FfYN9h_2A_Y"
        "T9MqAOdOSFeTE6E3TRVTVy9jzrgmGctZVDs6V9j9sAyBWpF4TSiRuIlbvs9nZZxrEOFBI0TXQ8BdZC2gqKPoVxn_"
        "QP8P_wzDPMMPrESzpQ1twCdcboO49TGHBPeibhe1FuvShPz3a7_QcGXtZ5",
        11,
        {"k": 3, "metric": "manhattan", "weights": "distance"},
        {"canvas-cells": True, "canvas-rival": True, "question": {"text": "Which class wins?"}},
        (),
    ),
    "lesson": Link(
        "lesson",
        "2.eNo9UE1PwzAM_SuVz-0EG1x64U8gcZjQZBJvsZolI3ZXpon_jlPW3uL34fi9OwipcjoJ9Hf4HqncoN-_bLav7W"
        "7z9NnCF97IOC0jtXBmURzqDJGOesijQgsD9DvjSAs7Y86YAqpiMmoiPgWtel-tyZGByvOGIxepdnEY7QBDqsJj8Q"
        "YeCXUsdFgX3H_NGApJyNFDn8YYW7hkYeUr_c-m8Ki4ktFOWN54ojmhw3RF6RzFuKZ6YIWvGBfMmhDlnKpH6Uftuo"
        "_ALjQuokgzcZI3sA8jieTUuYAXpWKq90CNVRFyTfFg2RN2S7dWa7udq32wUy4D-c5afK4JCk5zG3OiP7IXji0",
        "wine",
        {"k": 3, "metric": "manhattan", "weights": "distance"},
        {
            "canvas-cells": True,
            "canvas-rival": True,
            "question": {"text": "Which class wins?"},
            "lesson-chapter": "The method",
            "lesson-idea-query": [3.0, 2.0],
            "lesson-worked-k": 1,
        },
        (),
    ),
    "your_data": Link(
        "your_data",
        "2.eNp9lMFu2zAMhl_F0NkLiqJF0Vz7AAN6LYaBkWibqCx5Ip00CPLuo2K3yWp5J8P8SEr8_dMnwyhCoWWzPZk_I6"
        "aj2b49bR7rh83zr9rs4IiKGvCMtemJBd5zwHTkHAZTm3ezfVaCkshqHEfrySFkdEBqO8nZY6Ampl5jQpfyhhKLvr"
        "IFr6drJMXdeAk1CDIm_P1VfdLuECrBjxw327vN41kbdQm5i97lwH1thsgktFceRu81wYGA9t0lBJbKQrCYtP3g9W"
        "7aUyC1KJrgCNqgxZxvB6zzGOuBmRqyIBTzJCl6vN4kgaMxT0FamNCZ-tsNTRh7zHrMYNAXVUjPXyDQ6y2j3McoXU"
        "DmJbOxH8DKGgwW9iTHNYTVEClIoZSPff6Khcom6XngK6dDBM6K3KZMalSYUvx3vlmOAvnSo8CyIIXwVZECvJGkSG"
        "dNVtmnKKVzZ1UKaCFLIecQ1edXw3wHJcdMpGyZiS08M4VXTDPBNdd80pJtblnRN_O5JeNM6H_OOeuODtBOe5WX9Y"
        "fATvnrz5cKgquuC65S60PzHvJaJzhc_hiXNf8LRqyovw",
        "breast cancer",
        {"k": 9, "scaling": "robust", "feature_weights": {"mean texture": 0.5}, "threshold": 0.2},
        {"data-tab": "ROC and threshold", "folds": 4},
        ("0.955", "0.628"),
    ),
    "tuned": Link(
        "your_data",
        "2.eNpdUdFOwzAM_Jc8l7EBE7Df4BGhyEvcxlrqbIm7qZr4d5yuHYi3-O58PjtXU1CEuCtmdzWnAfNodp-vq23zsn"
        "r_asweRlSqhViwMT0VgUMFTCDvkU1jDma32SiFkskp0QMHEIHKXZC6IFXuayc7tOU0QEavpNBk1FIuomVxEDWHIl"
        "XpIVdNiyBDRns3uhqILoUUdepqrWO1yVlw5GcASlhecXIkGW1q7S_eQ8dYaOjnWpJAtMeAnGKZsTbCGTiRXwBOfM"
        "f-aY85AUtIbgQmXlCXYsqWWJCLRpjRMOD8Sv7pbf2Y_PNmW-N5ioOgtxdi_GOs-W8N35ozZCy6uW7KQ4zKJ3WmM9"
        "5qVXgQ0PtVD73dMeofLFLocLpelTwI7FX24VJGU9syXKbLTzY_0zmv1g",
        "wine",
        {
            "k": 11,
            "metric": "manhattan",
            "weights": "distance_squared",
            "feature_weights": {
                "alcohol": 1.0,
                "malic_acid": 1.0,
                "ash": 1.0,
                "alcalinity_of_ash": 1.0,
                "magnesium": 1.0,
                "total_phenols": 1.0,
                "flavanoids": 1.0,
                "nonflavanoid_phenols": 1.0,
                "proanthocyanins": 1.0,
                "color_intensity": 1.0,
                "hue": 1.0,
                "od280/od315_of_diluted_wines": 1.0,
                "proline": 1.0,
            },
        },
        {"data-tab": "Score"},
        ("0.935", "0.403"),
    ),
    "scaling": Link(
        "scaling",
        "2.eNpVUFtqw0AMvErQVwMbx9C0ob5KCUX1yrbI-hGtNiaY3r1apwn0U6OZ0YwWiKTKQxuhWuCSSG5QfR6LN3coPk"
        "4OvvFGtmowRHLQc1Q8ZwA69p4GcHCG6mgbUuHacEp1YE-YVzNx22lmp4GbUXrDlFd5wxLVxlhjsOuGmPPgUbyBDa"
        "Emoa-nfvkxYScUuzF4qIYUgoNpjKx8pftsDI-KZsTC0UymYBkeVGxpLZgp-7-bO6xljDlMpAnDZmav3eal7rdw99"
        "pb6nz9tSjdf-XjT2VxcGXxfnr22PU4mUIlUQ4kOK_l1oC_nMJ6jA",
        "iris",
        {"k": 7},
        {
            "data/scaling-across": "sepal width (cm)",
            "data/units": 3.0,
            "data/scaling-query": [0.4, 0.6],
            "scaling-maps": True,
        },
        ("0.695", "0.924"),
    ),
    "choosing_k": Link(
        "choosing_k",
        "2.eNo9UEFqxDAM_Mqic7Kl0LI0tz6g9AHLUhRbiUUcO7XlhhD698pZukfNjDQz2iGTCIcxQ7fDd6G0QXe9nF-bl_"
        "PbrYEeN1JqQJ-pgZmz4FQBcGwtBWhggu75ohRJYqMEFePZElZuJR6dVLmtm8GQgsLHgYFTFh2zQa_-ilSFxWQVHA"
        "ilJPp6HNh_ddElyi56C10o3jewxMzCP3SfVWFR8DDDnkRdVOI1yL8cRzpqro6Na6ea4tPaUwx-g9oAs3oqmOZcg5"
        "o4L5jItiuL06_ABwaHoilPjzq3u-lTH0vNvrXvJsVcL_cL1EQJ16PdkfAPD7t8jQ",
        "diabetes",
        {"k": 17, "weights": "distance"},
        {
            "which-ks": "Odd only",
            "measure": "rmse",
            "compared-with": ["Manhattan distance"],
            "data/boundary-Across": "bp",
        },
        ("6.793", "6.345"),
    ),
    "classic": Link(
        "choosing_k",
        "2.eNo9T9tOwzAM_Rc_h_HChOjrPgMhZBK3sZqlw3aopop_xynbHn1uPmcDJTOuk8KwwXcjucLw_no4hpfD20eAL7"
        "ySUyMWpQBnVsO5A5A5JaoQYIbh6AyZcHScWiycCDu1Ek_ZurpVHhc5O2a820cWNT81YvHvjnhyTSjJwZHQmtDnw7"
        "_9ujELaV5KgqG2UgJcFmXjH_q_XZHQ0INWruQhl-Id7lKcaB_YJc-xoGova9J81Jo55qe5tzrdmB4muO7F9vA_LQ"
        "RkYg",
        "wine",
        {},
        {"data/classic": True, "which-ks": "Classic"},
        ("0.944", "0.976"),
    ),
    "dimensions": Link(
        "dimensions",
        "2.eNo9T9tOwzAM_Rc_h6HBEKK_ghAyjdNazZLOdqimav-O2wGP5-rjFZTMuAwK3QqXRnKF7v318BJOh7ePAF94JZ"
        "cSZqUAZ1bDaSNg5BipQIAJuuPRJTLh3gVqfeZIuGkL8TDaZm-FU5Wzc8Z7PrGoOdQes593xqtLRIlOJkJrQp__-f"
        "XmwVFIx5ojdKXlHGCuysbfdMfuiGjoRSysXjJn3_BnxYH2D0tl9cDz3fyYas51ofggdYHu6ZediGZHW6Pgsq_bL_"
        "wARkVlew",
        "iris",
        {"k": 11},
        {"noise": 3, "data/followed-row": 2, "data/keep": 2},
        ("0.924", "0.863", "0.943", "0.924"),
    ),
    "images": Link(
        "images",
        "2.eNo9j9FqwzAMRf9Fz17YoKPUv1LK0GI5FnWczpJXSti_V_Fo3qRzdXWlFYRUuUwCfoWfRvUB_nwcPt1hOF0cfO"
        "ODTIqYhRzMLIrXDUDiEKiAgyv4gymklUfj1MbMgXCT7sRT0m26FY5LnY0pd3vkKmqtjJgt3YhtLgFrMBgJtVX62v"
        "3rnxlTJUlLDuBLy9nBbRFW_qX_3iYCKu5itgteNU7U3ws8sb4JzrdsrpN7Aa1Lf-p82VHiqOA_hvdtb8V7v7HnPA"
        "GtAGgl",
        "wine",
        {"k": 4},
        {"digit-sample": 9, "digit-strokes": [], "digit-shift": 1.0},
        (),
    ),
    "kd_tree": Link(
        "kd_tree",
        "2.eNo9UtuO4jAM_Zc8Z6I06SXt285e_2E0WgVqICK0bBNgWMS_73HYQZXd-Pj4Esc3kSjnMG2TGG7iz4mWqxjeOt"
        "XIWvXvUqz8leDa-JhIikNI2e8ZELswjjQJKfZiMPBQXsIaOJ3WMYzk2XWhsN1lZp-msJmXA7AcSvgmLCnDTGsfUR"
        "0IMk-jX0aAG_L5tNDvZ_ztjsDdQmk3x1EM0ylGKY5zCjmc6WGDMfrsn86IDj7PfkvlevvxJZLfvKTwl0rXAFKmox"
        "hsOX9eXysrtWrfOefiL6W_m_iAxyrbYTLOSaNqaZWrYFkL1fSAdC9b5VrZqYpPdQVKV8lGuU46Zdg0NRy2gmoNHN"
        "aArGWlXM0Wj_xa6tTM0xZJnYFqHGL7DhwNC_FG9f2n07LTlX5aLgHIGIQ3Lfi9ezRhuTvDjEbVFnWyX7bE031DSq"
        "kla_5X5dP_tSlfOSEm-hVFDhFf8E6vkK-Qb5DvkB-Qn5BfAtTJH6gwPwTfSYp19Cmx5xzowgON86UMG6WVBr7Daw"
        "OoGOkK4tOR1lkMldL3x67Q-FzG5A_HSJyIS2GDXuO8SrxTj-fV6GEOiUo4UOJYzjMvYRuwHQLc4xLOPtMzKY0hP2"
        "vc7_8AjfHdmg",
        20,
        {"k": 2},
        {"kd-leaf-size": 2, "kd-step": 3, "kd-query": [0.3, 0.6]},
        (),
    ),
    "drawn": Link(
        "choosing_k",
        "2.eNo9UtFu2zAM_JVBz4JgS3Ys563duu0fimFQYsYWqtippCTNgvz7jkobGKTN4x1Jib6KRDn7eUxifRXvR4oXsX"
        "7tVCsb1f-RYuMuhNTOhURS7H3K7o0BMflhoFlI8SbWBhnK0W-B03Eb_ECOU2fy45SZfZz9bol7YNkX-c7HlBGmrQ"
        "voDgSV58HFAeCOXD5G-vvQX28QTpHStIRBrOdjCFIcluSzP9E9BmNw2aHQEN15_nZY_AwpaAGzfEncSJ_lmFUaX8"
        "UHTmyU6XBka6VWjTTK1oiMgWt7QFUvV8quZKdq_mpqULpatsp20irNoW6QMDXcSiNhNMiVrJVtOOK7vJQ-DfMqg6"
        "JWw7UW2r4Dp0IEvVZ9_5U0nLRlnhW3AKQ15O0K_N7ehzA8nWZGqxqDPtnFkfjaXlFSVpI9v-vyVJ9el6d8QRPchg"
        "JLxBPu7Bn2HfYD9gL7CfsF-y1And2eCvND8Jmk2AaXEmdOns58oWE5c3OcCAZ8whoB1Ix0BXHpQNss1rWqbvefgI"
        "bHX5bc_hCIC3ErbPQ5LBteZfL_EOoKMyw-UZEDJdZynSX60WPZgtce_cllehSlwedHj9vtP03J0lc",
        "drawn points",
        {"k": 3},
        {},
        ("0.850", "0.900"),
    ),
}
